// Iterates over MP3 frames.

#include "audio/io/mp3_frames.hpp"
#include "core/memory_file.hpp"
#include "fuzz/target.hpp"
#include "support/smf.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  const auto frames = [](std::string_view header, std::size_t size) {
    std::string stream;
    for (int i = 0; i < 8; ++i) stream += test::decode_hex(header) + std::string(size - 4, 'x');
    return stream;
  };
  return {frames("FF FB 90 00", 417), frames("FF F3 40 C0", 104)};
}

void consume_input(std::string_view bytes) {
  const MemoryFile file;
  file.append(bytes);
  const audio::ByteSource source(file.path(), audio::OuterTags::shown);
  audio::Mp3FrameReader frames(source, 0);
  std::string joined;
  for (std::string_view frame = frames.read_frame(); !frame.empty(); frame = frames.read_frame()) {
    check_invariant(frames.frame_duration() > Seconds(0), "a frame takes time");
    joined += frame;
  }
  check_invariant(bytes.substr(0, frames.offset()) == joined,
                  "the frames are the file's bytes up to the offset");
}

}  // namespace genrekit::fuzz
