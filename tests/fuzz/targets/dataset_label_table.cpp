#include "core/text.hpp"
#include "dataset/sources/label_table.hpp"
#include "fuzz/target.hpp"
#include "support/recorder.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  return {"path,genre\na.mid,rock\nb.mid,jazz|Rock > Punk\na.mid,pop\n",
          "\uFEFFMy songs\r\n\r\nFile Name;Genres;Artist;Split;Fold\r\n"
          "\"a;\"\"b\"\"\n.mp3\";Électro;N/A;test;1\r\nc\\d.mp3;#N/A;x;train;2\r\n",
          "label\tfile\nrock\t\"Heroes\" (Live).mp3\n"};
}

void consume_input(std::string_view bytes) {
  test::RecordingReporter reporter;
  const dataset::TableColumns columns = dataset::parse_columns(bytes, "absent");
  for (const auto& [name, cells] : columns)
    check_invariant(cells.size() == columns.at("path").size(), "each column has a cell for each row");
  for (const dataset::Song& song : dataset::parse_label_table(bytes, "absent", reporter)) {
    check_invariant(!song.path.empty() && !song.genres.empty(), "a song has a path and a genre");
    for (const std::string& genre : song.genres)
      check_invariant(!genre.empty() && is_utf8(genre), "a genre is text");
  }
}

}  // namespace genrekit::fuzz
