#include "audio/io/probe.hpp"

#include "audio/fixtures.hpp"

namespace genrekit::audio {
namespace {

using namespace std::string_literals;
using AudioProbe = AudioFiles;

std::string encode_uint32(std::uint32_t number) { return {reinterpret_cast<const char*>(&number), 4}; }

std::string encode_ape_tag(const std::string& value) {
  const std::string item = encode_uint32(value.size()) + encode_uint32(2) + "Cover Art (Front)\0"s + value;
  const auto frame = [&](std::uint32_t flags) {
    return "APETAGEX" + encode_uint32(2000) + encode_uint32(item.size() + 32) + encode_uint32(1) +
           encode_uint32(flags) + std::string(8, '\0');
  };
  return frame(0xA0000000) + item + frame(0x80000000);
}

std::string encode_id3v1_tag(const std::string& artist) {
  std::string tag = "TAG" + std::string(125, '\0');
  return tag.replace(33, artist.size(), artist);
}

TEST_F(AudioProbe, ReturnsStreamProperties) {
  const StreamProperties properties = probe_stream(encode_files(
      {write_wav("song.wav", get_test_song())}, {{"a.mp3", "-ac 2 -ar 32000 -metadata artist=Trio"}})[0]);
  EXPECT_EQ(properties.container, "mp3");
  EXPECT_EQ(properties.codec, "mp3");
  EXPECT_EQ(properties.sample_rate, Hertz(32000));
  EXPECT_EQ(properties.channel_count, 2);
  EXPECT_NEAR(properties.duration.value().value, 8, 0.1);
  EXPECT_EQ(properties.artist, "Trio");
}

TEST_F(AudioProbe, ContentHashSurvivesRetaggingInEveryFormat) {
  const Path cover =
      encode_files({scratch.write("cover.ppm", "P6 2 2 255\nabcdefghijkl")}, {{"cover.png"}})[0];
  std::vector<Encoding> encodings;
  for (const std::string extension :
       {"mp3", "flac", "m4a", "ogg", "opus", "wav", "aiff", "wma", "wv", "mka"}) {
    const bool takes_cover = extension == "mp3" || extension == "flac" || extension == "m4a";
    encodings.push_back({"plain." + extension, "-map 0 -af atrim=0:1"});
    encodings.push_back(
        {"tagged." + extension, "-map 0 -af atrim=0:1 -metadata artist=Trio -write_id3v2 1 "s +
                                    (takes_cover ? "-map 1 -c:v copy -disposition:v attached_pic" : "")});
    encodings.push_back({"other." + extension, "-map 0 -af atrim=0:1,volume=0:enable=gt(t\\,0.9)"});
  }
  const auto files = encode_files({write_wav("song.wav", get_test_song()), cover}, encodings);
  for (std::size_t i = 0; i < files.size(); i += 3) {
    const AudioIdentity plain = identify_audio(files[i]);
    const AudioIdentity tagged = identify_audio(files[i + 1]);
    EXPECT_EQ(plain.content_hash, tagged.content_hash) << files[i];
    EXPECT_NE(plain.content_hash, identify_audio(files[i + 2]).content_hash) << files[i];
    EXPECT_EQ(plain.artist, "") << files[i];
    EXPECT_EQ(tagged.artist, "Trio") << files[i];
  }
}

TEST_F(AudioProbe, ContentHashIgnoresOuterTags) {
  const auto files =
      encode_files({write_wav("song.wav", get_test_song())},
                   {{"a.mp3", "-t 1 -id3v2_version 0"}, {"a.aac", "-t 1"}, {"a.flac", "-t 1"}});
  const std::string id3v2 = "ID3\3\0\0\0\0\1\0"s + std::string(128, '\0');
  const std::string lyrics = "LYRICSBEGIN000011LYRICS200";
  for (const Path& file : files) {
    std::string bytes = test::read_contents(file);
    bytes.resize(bytes.size() - 20);  // Parsers append any following bytes to a truncated frame.
    const std::uint64_t plain = identify_audio(scratch.write("plain", bytes)).content_hash;
    const std::string ape =
        encode_ape_tag(bytes.substr(2000, 3000));  // A picture may contain arbitrary bytes.
    for (const std::string& tail :
         {encode_id3v1_tag("Trio"), ape, ape + encode_id3v1_tag(""), lyrics + encode_id3v1_tag("")}) {
      EXPECT_EQ(identify_audio(scratch.write("tagged", std::format("{0}{0}{1}{2}", id3v2, bytes, tail)))
                    .content_hash,
                plain)
          << file;
    }
  }
  EXPECT_EQ(identify_audio(scratch.write("v1.mp3", test::read_contents(files[0]) + encode_id3v1_tag("Trio")))
                .artist,
            "Trio");
}

TEST_F(AudioProbe, ContentHashDependsOnSampleRate) {
  const Vector samples = make_noise(5000, 1);
  EXPECT_NE(identify_audio(write_wav("a.wav", {samples, Hertz(44100)})).content_hash,
            identify_audio(write_wav("b.wav", {samples, Hertz(48000)})).content_hash);
}

}  // namespace
}  // namespace genrekit::audio
