#include <utility>

#include "cli/commands/commands.hpp"
#include "report/output/exports.hpp"

namespace genrekit::cli {
namespace {

constexpr std::string_view info_csv_header = "path,key,value\n";

struct InfoArguments {
  std::vector<Path> paths;
  storage::OutputFile figure;
};

void run_info(const InfoArguments& args, const Context& context, Console& console) {
  if (!args.figure.path.empty()) {
    if (args.paths.size() != 1)
      throw UsageError("--svg draws one model, but {} paths were given", args.paths.size());
    report::export_decision_tree(args.paths.front(), args.figure);
  }
  bool is_first = true;
  app::inspect_files(args.paths, context, [&](const Path& path, const app::FileContents& contents) {
    print_info(report::describe_file(path, contents), std::exchange(is_first, false), console);
  });
  if (is_first && console.format() == Format::csv) console.print(info_csv_header);
}

}  // namespace

void print_info(const report::InfoFields& info, bool is_first, Console& console) {
  if (console.format() == Format::json) return console.print(report::info_to_json(info));
  if (console.format() == Format::table)
    return console.print((is_first ? "" : "\n") + report::format_info(info));
  std::string text(is_first ? info_csv_header : "");
  for (const report::Cells& row : report::make_info_rows(info))
    text += report::format_csv_line({report::Cell::path(info.path), row.front(), row.back()});
  console.print(text);
}

Command make_info_command() {
  return {"info", "Show the contents of a model or a music file",
          "Examples:\n"
          "  genrekit info\n"
          "  genrekit info mine.model song.mp3 tune.mid\n"
          "  genrekit info tree.model --svg tree.svg",
          [](Arguments& arguments) {
            auto args = std::make_shared<InfoArguments>();
            arguments.add_paths(
                {"PATH", "", "Models, music files and directories (default: the bundled models)"},
                args->paths);
            arguments.add_output({"--svg", "FILE", "Also draw the model's decision tree"}, args->figure);
            return [args](const Context& context, Console& console) { run_info(*args, context, console); };
          }};
}

}  // namespace genrekit::cli
