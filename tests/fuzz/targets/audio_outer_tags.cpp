// The skipping of ID3, APE and Lyrics3 blocks.

#include "audio/io/source.hpp"
#include "core/memory_file.hpp"
#include "fuzz/target.hpp"
#include "support/smf.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  using test::decode_hex;
  const std::string stream(64, 'x');
  const std::string id3v1 = "TAG" + std::string(125, ' ');
  const std::string id3v2_fields = decode_hex("04 00 10 00 00 00 04");
  const std::string id3v2 = "ID3" + id3v2_fields + "body3DI" + id3v2_fields;
  const std::string ape =
      "APETAGEX" + decode_hex("D0 07 00 00 20 00 00 00 00 00 00 00 00 00 00 80") + std::string(8, '\0');
  return {id3v2 + id3v2 + stream + id3v1, stream + ape + ape + id3v1, stream + id3v2,
          stream + "LYRICSBEGIN000011LYRICS200" + id3v1};
}

void consume_input(std::string_view bytes) {
  const MemoryFile file;
  file.append(bytes);
  const audio::ByteSource shown(file.path(), audio::OuterTags::shown);
  check_invariant(shown.read_exactly(0, bytes.size()) == bytes, "with its tags, a source is the whole file");
  const audio::ByteSource hidden(file.path(), audio::OuterTags::hidden);
  check_invariant(
      hidden.size() > 0 && shown.stream_start() + hidden.size() <= shown.size() &&
          bytes.substr(shown.stream_start(), hidden.size()) == hidden.read_exactly(0, hidden.size()),
      "without them, it is a part of the file that starts at the stream");
}

}  // namespace genrekit::fuzz
