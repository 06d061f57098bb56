#include "cli/commands/commands.hpp"
#include "report/output/exports.hpp"
#include "report/rhythm/format.hpp"

namespace genrekit::cli {
namespace {

void print_rhythm(const app::RhythmResult& rhythm, Console& console) {
  if (console.format() == Format::table)
    return console.print(report::format_rhythm(rhythm.network, rhythm.title));
  if (console.format() == Format::csv) return console.print(report::make_rhythm_node_table(rhythm.network));
  report::Json::Members members{{"subject", rhythm.title}, {"left_out", rhythm.skipped_count}};
  for (auto& member : report::make_rhythm_members(rhythm.network)) members.push_back(std::move(member));
  console.print(report::Json::object(members));
}

}  // namespace

Command make_rhythm_command() {
  return {
      "rhythm", "Show the note-value transitions of MIDI drums, and generate drum tracks",
      "Several songs are merged into one network. --seed selects the generated rhythm.\n\n"
      "Examples:\n"
      "  genrekit rhythm song.mid -o song.svg\n"
      "  genrekit rhythm labels.csv --genre reggae -o reggae.graphml\n"
      "  genrekit rhythm ~/midi/sorted --genre blues --generate blues.mid --seed 3",
      [](Arguments& arguments) {
        auto request = std::make_shared<app::RhythmRequest>();
        arguments.add_paths({"PATH", "", "MIDI files, directories, or label tables", true},
                            request->inputs.paths);
        arguments.add_text({"--genre", "NAME", "Use only the songs of this genre or sub-genre"},
                           request->genre);
        arguments.add_flag("--subgenres", "Read the subdirectories of a genre's directory as sub-genres",
                           request->inputs.subgenres);
        auto figure = std::make_shared<storage::OutputFile>();
        auto drumming = std::make_shared<Path>();
        arguments.add_output({"-o,--output", "FILE", "Write the network as .svg, .dot or .graphml"}, *figure);
        arguments.add_number(
            {"--threshold", "FRACTION", "Remove edges with a smaller fraction of the transitions"}, {0, 1},
            request->threshold);
        arguments.add_path({"--generate", "FILE", "Generate a drum track in this style, as .mid"}, *drumming);
        arguments.add_integer({"--bars", "N", "Length of the generated track (default: 16)"}, {1, 4096},
                              request->bar_count);
        arguments.add_number({"--tempo", "BPM", "Tempo of the generated track (default: the songs' median)"},
                             {20, 400}, request->tempo_bpm);
        return [=](const Context& context, Console& console) {
          print_rhythm(report::export_rhythm(*request, *figure, {*drumming, figure->force}, context),
                       console);
        };
      }};
}

}  // namespace genrekit::cli
