#include <utility>

#include "cli/commands/commands.hpp"
#include "report/chords/format.hpp"
#include "report/output/exports.hpp"

namespace genrekit::cli {
namespace {

void print_chords_csv(const std::vector<Path>& paths, const storage::OutputFile& output,
                      const Context& context, Console& console) {
  const bool has_path_column = !app::is_single_file(paths);
  std::string header = has_path_column ? "path,start,end,chord\n" : "start,end,chord\n";
  report::export_chords(paths, output, context, [&](const app::SongChords& song) {
    if (song.status != Status::ok && song.status != Status::error)
      console.report_warning(std::format("{}: {}", song.path, song.message));
    std::string text = std::exchange(header, "");
    for (report::Cells& row : report::make_chord_rows(song.sheet)) {
      if (has_path_column) row.insert(row.begin(), report::Cell::path(song.path));
      text += report::format_csv_line(row);
    }
    console.print(text);
  });
  console.print(header);
}

void run_chords(const std::vector<Path>& paths, const storage::OutputFile& output, const Context& context,
                Console& console) {
  if (console.format() == Format::csv) return print_chords_csv(paths, output, context, console);
  std::string separator;
  report::export_chords(paths, output, context, [&](const app::SongChords& song) {
    if (console.format() == Format::json) return console.print(report::chords_to_json(song));
    if (song.status != Status::error)
      console.print(std::exchange(separator, "\n") + report::format_chord_sheet(song));
  });
}

}  // namespace

Command make_chords_command() {
  return {
      "chords", "Recognise the chords, key and tuning of songs",
      "CSV, JSON and .lab files give seconds, and chords in Harte's syntax (A:min7, C:maj/3, N for none).\n\n"
      "Examples:\n"
      "  genrekit chords song.mp3 tune.mid\n"
      "  genrekit chords song.mp3 -o song.lab\n"
      "  genrekit chords ~/Music --format csv > chords.csv",
      [](Arguments& arguments) {
        auto paths = std::make_shared<std::vector<Path>>();
        arguments.add_paths({"PATH", "", "Audio files, MIDI files and directories", true}, *paths);
        auto output = std::make_shared<storage::OutputFile>();
        arguments.add_output({"-o,--output", "FILE", "Also write one file's chords to this .lab file"},
                             *output);
        return [paths, output](const Context& context, Console& console) {
          run_chords(*paths, *output, context, console);
        };
      }};
}

}  // namespace genrekit::cli
