#include "cli/commands/commands.hpp"
#include "core/text.hpp"
#include "report/output/feature_file.hpp"
#include "storage/directories.hpp"

namespace genrekit::cli {
namespace {

void print_feature_export(const report::FeatureExport& result, const Path& output, Console& console) {
  if (console.format() != Format::table) {
    report::Table table{{"path", "status", "first_row", "rows", "message", "path_base64"}};
    for (const report::ExportedSong& file : result.files) {
      table.rows.push_back({report::Cell::path(file.path), to_string(file.status), file.first_row,
                            file.row_count, file.message, report::encode_path_base64(file.path)});
    }
    return console.print(table);
  }
  std::size_t written_count = 0;
  for (const report::ExportedSong& file : result.files) {
    if (file.status == Status::ok) {
      ++written_count;
    } else if (file.status != Status::error) {
      console.report_warning(std::format("{}: left out: {}", file.path.string(), file.message));
    }
  }
  console.print(std::format(
      "{}: {} by {}, from {}\n", escape_unprintable(output.native()), format_count(result.row_count, "row"),
      format_count(result.column_count, "column"), format_count(written_count, "file")));
  if (storage::get_extension(output) != ".svm") return;
  report::Table classes{{"class", "genre"}};
  for (const std::string& genre : result.genres) classes.rows.push_back({classes.rows.size() + 1, genre});
  console.print(classes);
}

}  // namespace

Command make_features_command() {
  return {
      "features", "Write features to a file, for other tools",
      "`genrekit methods` lists the features. With --format csv or json it prints which rows are each "
      "file's.\n\n"
      "Examples:\n"
      "  genrekit features ~/Music -o features.csv\n"
      "  genrekit features song.mp3 --features mfcc --set coefficients=20 -o mfcc.npy\n"
      "  genrekit features labels.csv -o weka.arff",
      [](Arguments& arguments) {
        auto request = std::make_shared<app::FeaturesRequest>();
        arguments.add_paths(
            {"PATH", "", "Files, directories, or label tables, whose genres are written too", true},
            request->paths);
        auto output = std::make_shared<storage::OutputFile>();
        arguments.add_output(
            {"-o,--output", "FILE", "A .csv, .npy, .arff or .svm (sparse) file (required)", true}, *output);
        arguments.add_list({"--features", "A,B", "Feature sets (default: auto)"}, request->names);
        arguments.add_settings(request->settings);
        arguments.add_path({"-m,--model", "FILE", "Write the input columns of this model's classifier"},
                           request->model);
        return [request, output](const Context& context, Console& console) {
          print_feature_export(report::export_features(*request, *output, context), output->path, console);
        };
      }};
}

}  // namespace genrekit::cli
