#include <utility>

#include "cli/commands/commands.hpp"
#include "report/explain/format.hpp"
#include "report/output/exports.hpp"

namespace genrekit::cli {
namespace {

void print_explanations(const std::vector<explain::SongExplanation>& songs, Console& console) {
  if (console.format() == Format::csv) return console.print(report::make_song_explanation_table(songs));
  for (std::string separator; const explain::SongExplanation& song : songs) {
    if (console.format() == Format::json) console.print(report::song_explanation_to_json(song));
    if (console.format() == Format::table)
      console.print(std::exchange(separator, "\n") + report::format_song_explanation(song));
  }
}

void print_explanations(const std::vector<explain::ModelExplanation>& models, std::size_t top,
                        Console& console) {
  if (console.format() == Format::csv)
    return console.print(report::make_model_explanation_table(models, top));
  for (std::string separator; const explain::ModelExplanation& model : models) {
    if (console.format() == Format::json) console.print(report::model_explanation_to_json(model));
    if (console.format() == Format::table)
      console.print(std::exchange(separator, "\n") + report::format_model_explanation(model, top));
  }
}

}  // namespace

Command make_explain_command() {
  return {
      "explain", "Explain a song's predicted genre, or what characterises each genre of a model",
      "With files, it explains their genres. With none it explains the model, by its training songs or by\n"
      "the labelled songs of a directory or table.\n\n"
      "Examples:\n"
      "  genrekit explain song.mp3 --report why.html\n"
      "  genrekit explain tune.mid --genre blues\n"
      "  genrekit explain --model mine.model --report marks.html",
      [](Arguments& arguments) {
        auto request = std::make_shared<app::ExplainRequest>();
        arguments.add_paths(
            {"PATH", "", "Audio and MIDI files; or a directory of genre directories, or a label table"},
            request->inputs.paths);
        arguments.add_path({"-m,--model", "FILE", "A model from `train` (default: the bundled ones)"},
                           request->model);
        arguments.add_text(
            {"--genre", "NAME", "Explain this genre (default: a song's best, or all of a model's)"},
            request->genre);
        arguments.add_integer(
            {"--top", "K", "Positive attributions to list, plus half as many negative (default: 8)"},
            {1, 10000}, request->top);
        auto output = std::make_shared<storage::OutputFile>();
        arguments.add_output({"--report", "FILE", "Also write an HTML report with figures"}, *output);
        arguments.add_flag("--subgenres", "Read the subdirectories of a genre's directory as sub-genres",
                           request->inputs.subgenres);
        return [request, output](const Context& context, Console& console) {
          if (app::is_song_request(*request))
            return print_explanations(report::export_song_explanations(*request, *output, context), console);
          print_explanations(report::export_model_explanations(*request, *output, context), request->top,
                             console);
        };
      }};
}

}  // namespace genrekit::cli
