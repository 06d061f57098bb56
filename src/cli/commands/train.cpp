#include "app/train.hpp"

#include "cli/commands/commands.hpp"
#include "model/abstention.hpp"

namespace genrekit::cli {

Command make_train_command() {
  return {"train", "Train a model on labelled songs, and save it",
          "A table may also have the columns artist, split (rows marked test are not used for training) and "
          "fold.\n"
          "Write several genres as `rock|pop`, and a sub-genre as `Rock > Punk`.\n\n"
          "Examples:\n"
          "  genrekit train ~/Music/sorted -o mine.model\n"
          "  genrekit train labels.csv -o mine.model --set balance=1",
          [](Arguments& arguments) {
            auto request = std::make_shared<app::TrainRequest>();
            arguments.add_path({"-o,--output", "FILE", "Path of the model file (required)", true},
                               request->output);
            arguments.add_force(request->force);
            arguments.add_text({"--method", "NAME", "One of `genrekit methods` (default: auto)"},
                               request->method);
            arguments.add_settings(request->settings);
            add_precision_argument(arguments, request->precision);
            arguments.add_flag("--no-names", "Omit the file names that `explain` lists for the nearest songs",
                               request->no_names);
            arguments.add_dataset(request->data);
            return [request](const Context& context, Console& console) {
              const model::Model model = app::run_training(*request, context);
              report::InfoFields info = report::describe_model(model, request->output);
              // Step details can fill pages, so only `info` prints them.
              std::erase_if(info.steps, [](const std::string& line) { return line.starts_with(' '); });
              print_info(info, true, console);
              if (console.format() == Format::table) {
                console.print('\n' + model::describe_coverage(model) + '\n');
              } else if (model.precision > 0) {
                console.report_warning(model::describe_coverage(model));
              }
            };
          }};
}

}  // namespace genrekit::cli
