#include <utility>

#include "cli/commands/commands.hpp"
#include "report/output/playlist.hpp"
#include "report/predict/format.hpp"

namespace genrekit::cli {
namespace {

struct PredictArguments {
  app::PredictRequest request;
  std::size_t top = 0;
  storage::OutputFile playlist_directory;
};

void run_predict(PredictArguments args, const Context& context, Console& console) {
  const bool timeline = args.request.with_timeline;
  const Format format = console.format();
  const std::size_t top = args.top > 0 ? args.top : format == Format::json ? SIZE_MAX : 3;
  report::Table table = timeline ? report::make_timeline_table() : report::make_prediction_table();
  std::string header;
  if (format == Format::csv)
    header = report::format_csv_line(timeline ? report::make_timeline_csv_header(top)
                                              : report::make_prediction_csv_header(top));
  args.request.with_playlists = !args.playlist_directory.path.empty();
  if (args.request.with_playlists) report::create_playlist_directory(args.playlist_directory.path);
  const auto on_result = [&](const model::Prediction& prediction,
                             const std::vector<model::Section>& sections) {
    if (format == Format::json)
      return console.print(timeline ? report::prediction_to_json(prediction, sections, top)
                                    : report::prediction_to_json(prediction, top));
    const bool is_csv = format == Format::csv;
    const std::vector<report::Cells> rows =
        timeline ? (is_csv ? report::make_timeline_csv_rows : report::make_timeline_table_rows)(prediction,
                                                                                                sections, top)
                 : std::vector<report::Cells>{(is_csv ? report::make_prediction_csv_row
                                                      : report::make_prediction_table_row)(prediction, top)};
    if (!is_csv) return table.rows.append_range(rows);
    for (const report::Cells& row : rows)
      console.print(std::exchange(header, "") + report::format_csv_line(row));
  };
  const app::PredictedPlaylists predicted = app::predict(args.request, context, on_result);
  if (args.request.with_playlists)
    report::update_playlists(args.playlist_directory, args.request.paths, predicted, console);
  console.print(header + report::format_table(table));
}

}  // namespace

Command make_predict_command() {
  return {"predict", "Predict the genres of files and directories",
          "A prediction is `unsure` below the probability at which the model's precision on unseen artists "
          "meets\n"
          "--precision. See docs/guide/confidence.md.\n\n"
          "Examples:\n"
          "  genrekit predict song.mp3 tune.mid\n"
          "  genrekit predict mix.mp3 --timeline\n"
          "  genrekit predict ~/Music --model mine.model --playlists ~/Playlists/predicted\n"
          "  genrekit predict ~/Music --model mine.model --format csv > genres.csv",
          [](Arguments& arguments) {
            auto args = std::make_shared<PredictArguments>();
            arguments.add_paths({"PATH", "", "Audio files, MIDI files and directories", true},
                                args->request.paths);
            add_model_arguments(arguments, args->request.model);
            arguments.add_integer({"--top", "K", "Number of genres to list (default: 3, and all in JSON)"},
                                  {1, 10000}, args->top);
            arguments.add_flag("--timeline", "Also give the genre over time, in sections",
                               args->request.with_timeline);
            arguments.add_output(
                {"--playlists", "DIRECTORY",
                 "Write playlists: one for each genre, songs to label next, and tags to check"},
                args->playlist_directory);
            arguments.add_path({"--aliases", "FILE", "For --playlists: the alias file that `train` used"},
                               args->request.aliases);
            return [args](const Context& context, Console& console) { run_predict(*args, context, console); };
          }};
}

}  // namespace genrekit::cli
