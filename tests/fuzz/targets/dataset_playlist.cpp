#include "dataset/sources/playlists.hpp"
#include "fuzz/target.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  return {"\uFEFF#EXTM3U\r\n#EXTINF:1,A\r\n a.mp3 \r\n..\\b\\c.mp3\r\nfile:///absent/d%20e.mp3\r\n",
          "#GENREKIT:predicted\nfile://localhost/absent/%C3%A9.ogg\nfile:/absent/f\nrtsp://g.invalid/"
          "h\nd\xE9j\xE0.mp3"};
}

void consume_input(std::string_view bytes) {
  for (const Path& file : dataset::parse_playlist(bytes, "absent").files)
    check_invariant(!file.empty() && file.native().find('\0') == std::string::npos, "an entry is a path");
}

}  // namespace genrekit::fuzz
