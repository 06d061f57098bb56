#include <tuple>

#include "audio/fixtures.hpp"
#include "audio/io/container.hpp"
#include "core/random.hpp"

extern "C" {
#include <libavcodec/packet.h>
}

namespace genrekit::audio {
namespace {

using Packets = std::vector<std::tuple<std::int64_t, std::int64_t, std::string>>;

Packets read_packets_singly(Container& container) {
  Packets packets;
  while (const AVPacket* packet = container.read_packet())
    packets.emplace_back(packet->pts, packet->duration,
                         std::string(packet->data, packet->data + packet->size));
  return packets;
}

class Mp3FrameSkipping : public AudioFiles {
 protected:
  /// Returns valid files of each MPEG version, and seeded corruptions of them.
  std::vector<Path> write_test_files() {
    std::vector<Path> paths =
        encode_files({write_wav("song.wav", get_test_song())}, {{"cbr.mp3", "-t 3 -ac 2 -b:a 320k"},
                                                                {"vbr.mp3", "-t 3 -q:a 5 -write_xing 0"},
                                                                {"mpeg2.mp3", "-t 3 -ar 22050"},
                                                                {"mpeg25.mp3", "-t 3 -ar 8000"}});
    Random random(1);
    for (std::size_t i = 0; i < 40; ++i) {
      std::string bytes = test::read_contents(paths[i % 4]);
      const std::size_t offset = bytes.size() / 2 + random.uniform_index(bytes.size() / 2);
      if (i % 5 == 0) bytes.resize(offset);
      if (i % 5 == 1) bytes.erase(offset, random.uniform_index(900));
      if (i % 5 == 2) bytes.insert(offset, random.uniform_index(3000), '\xFF');
      if (i % 5 == 3) bytes.insert(offset, random.uniform_index(3000), '\0');
      if (i % 5 == 4) bytes += test::read_contents(paths[random.uniform_index(4)]);
      paths.push_back(scratch.write(std::format("corrupt{}.mp3", i), bytes));
    }
    return paths;
  }
};

TEST_F(Mp3FrameSkipping, MatchesFFmpegPackets) {
  for (const Path& path : write_test_files()) {
    Container plain(path);
    const Packets expected = read_packets_singly(plain);
    Packets actual;
    Container(path).read_remaining_packets(
        [&](const Packet& packet) { actual.emplace_back(packet.timestamp, packet.duration, packet.bytes); });
    EXPECT_TRUE(actual == expected) << path;

    Container seeking(path);
    seeking.read_packet();
    seeking.seek(Seconds(1));
    const Packets remaining = read_packets_singly(seeking);
    ASSERT_FALSE(remaining.empty());
    EXPECT_NEAR(seeking.to_seconds(std::get<0>(remaining.front())).value, 0.96, 0.04) << path;
    EXPECT_TRUE(std::equal(remaining.rbegin(), remaining.rend(), expected.rbegin())) << path;
  }
}

}  // namespace
}  // namespace genrekit::audio
