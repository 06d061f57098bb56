#include "cli/commands/commands.hpp"
#include "report/evaluate/format.hpp"
#include "report/output/exports.hpp"

namespace genrekit::cli {
namespace {

void declare_protocol(Arguments& arguments, evaluate::ProtocolOptions& options) {
  options = {.folds = 0, .test_fraction = 0};
  arguments.add_enumeration(
      {"--protocol", "NAME", "auto, folds, hold-out, leave-one-out or re-substitution (default: auto)"},
      evaluate::protocol_names, options.protocol);
  arguments.add_integer({"--folds", "K", "Number of folds (default: 5)"}, {2, 1000}, options.folds);
  arguments.add_number({"--test-share", "FRACTION", "Test fraction for hold-out (default: 0.3)"},
                       {0.01, 0.99}, options.test_fraction);
  arguments.add_flag("--ignore-artists",
                     "Allow an artist in both training and test data, which inflates scores",
                     options.ignore_groups);
  arguments.add_flag("--naive", "Also score on random folds, to measure the leakage", options.naive);
}

void print_evaluation(const evaluate::Evaluation& evaluation, Console& console) {
  if (console.format() == Format::json) return console.print(report::evaluation_to_json(evaluation));
  if (console.format() == Format::csv) return console.print(report::make_evaluation_table(evaluation));
  console.print(report::format_evaluation(evaluation));
}

}  // namespace

Command make_evaluate_command() {
  return {
      "evaluate", "Score methods or a model on songs unseen in training",
      "By default it uses the table's split, or else its folds, or else 5 stratified folds that keep each\n"
      "artist together. A song that gets no genre counts as wrong. Intervals and tests resample artists.\n\n"
      "Examples:\n"
      "  genrekit evaluate ~/Music/sorted\n"
      "  genrekit evaluate labels.csv --method auto,two-step --naive --report report.html\n"
      "  genrekit evaluate labels.csv --method rhythm-network --set projection=pca --sweep components=2,4,8\n"
      "  genrekit evaluate other-songs.csv --model mine.model --format json",
      [](Arguments& arguments) {
        auto request = std::make_shared<app::EvaluateRequest>();
        arguments.add_list({"--method", "A,B", "Methods to compare on the same folds (default: auto)"},
                           request->methods);
        arguments.add_settings(request->settings);
        arguments.add_text({"--sweep", "KEY=A,B,C", "Try each of these values of a setting"}, request->sweep);
        auto output = std::make_shared<storage::OutputFile>();
        arguments.add_output({"--report", "FILE.html", "Write an HTML report with scores and figures"},
                             *output);
        arguments.add_path({"-m,--model", "FILE", "Score a fitted model instead"}, request->model);
        declare_protocol(arguments, request->protocol);
        arguments.add_dataset(request->data);
        return [request, output](const Context& context, Console& console) {
          request->protocol = evaluate::resolve_protocol_options(request->protocol);
          print_evaluation(report::export_evaluation(*request, *output, context), console);
        };
      }};
}

}  // namespace genrekit::cli
