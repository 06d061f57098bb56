#pragma once

// Command and argument declarations. CLI11 is slow to compile, so `Arguments` confines it to one source file.

#include <functional>
#include <memory>

#include "app/models.hpp"
#include "cli/console.hpp"
#include "dataset/load_dataset.hpp"
#include "storage/output_file.hpp"

namespace CLI {
class App;
}

namespace genrekit::cli {

/// How an argument appears in the help. Names are "--top" or "-o,--output", or "PATH" for a positional one.
struct Argument {
  std::string names;
  std::string placeholder;
  std::string help;
  bool required = false;
};

/// Binds arguments to variables, which hold their defaults and must outlive the parsing.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void add_flag(const std::string& names, const std::string& help, bool& target);
  void add_text(const Argument& argument, std::string& target);
  void add_path(const Argument& argument, Path& target);
  void add_paths(const Argument& argument, std::vector<Path>& target);
  void add_integer(const Argument& argument, features::Option::Range range, std::size_t& target);
  void add_number(const Argument& argument, features::Option::Range range, double& target);

  /// Adds a repeatable option with comma-separated values.
  void add_list(const Argument& argument, std::vector<std::string>& target);

  /// `on_choice` receives the index of the value in `choices`. The default placeholder lists the choices.
  void add_choice(Argument argument, const std::vector<std::string>& choices,
                  const std::function<void(std::size_t)>& on_choice);

  /// The enumerators must be in the order of `choices`.
  template <class Enumeration>
  void add_enumeration(const Argument& argument, const std::vector<std::string>& choices,
                       Enumeration& target) {
    add_choice(argument, choices, [&target](std::size_t index) { target = static_cast<Enumeration>(index); });
  }

  /// Adds the repeatable option --set KEY=VALUE.
  void add_settings(features::Settings& target);

  /// Adds the path of an output file, and --force.
  void add_output(const Argument& argument, storage::OutputFile& target);
  void add_force(bool& target);

  /// Adds DATA and the options that control how it is labeled and filtered.
  void add_dataset(dataset::DatasetRequest& target);

 private:
  void add_option(const Argument& argument, const std::function<void(const std::string&)>& on_value);

  CLI::App& app_;
};

/// Adds --model, --method and --precision.
void add_model_arguments(Arguments& arguments, app::ModelSelection& target);

void add_precision_argument(Arguments& arguments, double& target);

using Action = std::function<void(const Context&, Console&)>;

struct Command {
  std::string name;
  std::string summary;
  std::string examples;  ///< Printed at the end of the command's help.
  std::function<Action(Arguments&)> declare;
};

struct CommonOptions {
  std::size_t thread_count = 0;
  std::size_t seed = 0;
  bool no_cache = false;
  Format format = Format::table;
};

struct Invocation {
  CommonOptions common;
  Action action;  ///< For --help and --version, prints that text.
};

/// Throws UsageError for invalid arguments.
Invocation parse_command_line(std::vector<std::string> args, const std::vector<Command>& commands);

}  // namespace genrekit::cli
