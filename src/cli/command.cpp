#include "cli/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <set>

#include "cli/usage.hpp"
#include "core/neural_module.hpp"
#include "core/text.hpp"
#include "features/extractor.hpp"
#include "model/method.hpp"

namespace genrekit::cli {
namespace {

// CLI11 would parse an argument in square brackets, such as the directory "[1959] Kind of Blue [FLAC]", as a
// list. A trailing NUL, which no real argument has, prevents that.
std::string protect_brackets(const std::string& text) { return text.ends_with(']') ? text + '\0' : text; }
std::string unprotect_brackets(const std::string& text) { return text.substr(0, text.find('\0')); }

features::Options validate_value(const Argument& argument, features::Option option, const std::string& text) {
  option.name = split(argument.names, ',').back();
  return {{option}, {{option.name, text}}};
}

std::string get_single_value(const features::Options& options) { return options.settings().begin()->second; }

constexpr const char* common_group = "Options of every command";
constexpr const char* any_path = "/";

/// Records the completions of the most recently added option: `any_path`, or values separated by '|'. They
/// are stored in CLI11's default string, which nothing else reads.
void set_completions(CLI::App& app, const std::string& values) {
  app.get_options().back()->default_str(values);
}

void declare_common(CLI::App& app, CommonOptions& common) {
  const std::string previous_group = app.option_defaults()->get_group();
  app.option_defaults()->group(common_group);
  Arguments arguments(app);
  arguments.add_enumeration({"--format", "", "Output format (default: table)"}, {"table", "json", "csv"},
                            common.format);
  arguments.add_integer({"--threads", "N", "Number of threads (default: all cores)"}, {1, 1024},
                        common.thread_count);
  arguments.add_integer({"--seed", "N", "Random seed for folds and training (default: 0)"}, {0, 1e15},
                        common.seed);
  arguments.add_flag("--no-cache", "Neither read nor write the feature cache", common.no_cache);
  arguments.add_choice({"--device", "", "Device for neural methods (default: auto)"}, {"auto", "cpu", "cuda"},
                       [](std::size_t index) { neural::select_device(static_cast<neural::Device>(index)); });
  app.option_defaults()->group(previous_group);
}

/// Shows an option as its names and placeholder only.
class CompactFormatter : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->nonpositional() && option->get_expected_min() > 0 ? " " + option->get_type_name() : "";
  }
};

template <class Entry>
std::vector<std::string> get_distinct_names(const std::vector<Entry>& entries) {
  std::set<std::string> names;
  for (const Entry& entry : entries) names.insert(entry.name);
  return {names.begin(), names.end()};
}

ArgumentUsage get_argument_usage(const CLI::App& app, const CLI::Option& option) {
  ArgumentUsage usage{.names = {},
                      .placeholder = option.get_expected_min() > 0 ? option.get_type_name() : "",
                      .help = option.get_description(),
                      .choices = {},
                      .takes_path = option.get_default_str() == any_path,
                      .required = option.get_required(),
                      .repeats = option.get_expected_max() > 1};
  for (const std::string& short_name : option.get_snames()) usage.names.push_back('-' + short_name);
  for (const std::string& text : option.get_lnames()) usage.names.push_back("--" + text);
  if (usage.names.empty()) usage.placeholder = option.get_name();
  if (option.check_lname("features")) {
    usage.choices = get_distinct_names(features::get_feature_sets());
  } else if (option.check_lname("method") && app.get_option_no_throw("--set") != nullptr) {
    usage.choices = get_distinct_names(model::get_methods());
  } else if (!usage.takes_path && !usage.placeholder.empty() && !option.get_default_str().empty()) {
    usage.choices = split(option.get_default_str(), '|');
  }
  return usage;
}

bool is_common(const CLI::Option* option) {
  return option->get_group() == common_group || option->check_lname("help");
}

CommandUsage get_command_usage(const CLI::App& app) {
  CommandUsage usage{app.get_name(), app.get_description(), app.get_footer(), {}, {}};
  for (const CLI::Option* option : app.get_options(std::not_fn(is_common)))
    (option->nonpositional() ? usage.options : usage.positionals).push_back(get_argument_usage(app, *option));
  return usage;
}

Usage get_usage(const CLI::App& app) {
  Usage usage{GENREKIT_VERSION, get_command_usage(app), {}, {}};
  for (const CLI::App* command : app.get_subcommands({}))
    usage.commands.push_back(get_command_usage(*command));
  for (const CLI::Option* option : app.get_options(is_common))
    usage.common.push_back(get_argument_usage(app, *option));
  return usage;
}

Action make_print_action(const std::string& text) {
  return [text](const Context&, Console& console) { console.print(text); };
}

}  // namespace

void Arguments::add_option(const Argument& argument,
                           const std::function<void(const std::string&)>& on_value) {
  const auto on_values = [on_value](const CLI::results_t& args) {
    for (const std::string& text : args) on_value(unprotect_brackets(text));
    return true;
  };
  CLI::Option* option = app_.add_option(argument.names, on_values, argument.help);
  option->type_name(argument.placeholder)->required(argument.required)->take_all();
}

void Arguments::add_flag(const std::string& names, const std::string& help, bool& target) {
  app_.add_flag_callback(names, [&target] { target = true; }, help);
}

void Arguments::add_text(const Argument& argument, std::string& target) {
  add_option(argument, [&target](const std::string& text) { target = text; });
}

void Arguments::add_path(const Argument& argument, Path& target) {
  add_option(argument, [&target, argument](const std::string& text) {
    // An unset shell variable must not mean "the default".
    if (text.empty()) throw UsageError("{} needs a path, but its value is empty", argument.names);
    target = text;
  });
  set_completions(app_, any_path);
}

void Arguments::add_output(const Argument& argument, storage::OutputFile& target) {
  add_path(argument, target.path);
  add_force(target.force);
}

void Arguments::add_force(bool& target) {
  add_flag("--force", "Replace an output file even if it was edited or genrekit did not write it", target);
}

void Arguments::add_paths(const Argument& argument, std::vector<Path>& target) {
  add_option(argument, [&target](const std::string& text) { target.emplace_back(text); });
  app_.get_option(argument.names)->expected(-1)->allow_extra_args();
  set_completions(app_, any_path);
}

void Arguments::add_integer(const Argument& argument, features::Option::Range range, std::size_t& target) {
  add_option(argument, [=, &target](const std::string& text) {
    target = std::stoull(
        get_single_value(validate_value(argument, features::Option::make_integer("", 0, range, ""), text)));
  });
}

void Arguments::add_number(const Argument& argument, features::Option::Range range, double& target) {
  add_option(argument, [=, &target](const std::string& text) {
    target = std::stod(
        get_single_value(validate_value(argument, features::Option::make_number("", 0, range, ""), text)));
  });
}

void Arguments::add_list(const Argument& argument, std::vector<std::string>& target) {
  add_option(argument, [&target](const std::string& text) {
    for (const std::string& item : split(text, ',')) target.push_back(normalize_name(item));
  });
}

void Arguments::add_choice(Argument argument, const std::vector<std::string>& choices,
                           const std::function<void(std::size_t)>& on_choice) {
  if (argument.placeholder.empty()) argument.placeholder = join(choices, "|");
  add_option(argument, [=](const std::string& text) {
    const std::string value =
        get_single_value(validate_value(argument, features::Option::make_choice("", choices, ""), text));
    on_choice(std::ranges::find(choices, value) - choices.begin());
  });
  set_completions(app_, join(choices, "|"));
}

void Arguments::add_settings(features::Settings& target) {
  add_option({"--set", "KEY=VALUE", "Change a setting; may be repeated. `genrekit methods NAME` lists them"},
             [&target](const std::string& text) {
               const std::size_t equals = text.find('=');
               if (equals == std::string::npos) throw UsageError("--set is '{}', expected KEY=VALUE", text);
               target[normalize_name(text.substr(0, equals))] = text.substr(equals + 1);
             });
}

Invocation parse_command_line(std::vector<std::string> args, const std::vector<Command>& commands) {
  Invocation invocation;
  CLI::App app("genrekit classifies audio and MIDI files by genre, and trains on your own genres.",
               "genrekit");
  app.formatter(std::make_shared<CompactFormatter>());
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version", "genrekit " GENREKIT_VERSION);
  Arguments(app).add_choice({"--generate", "", "Print the man page, or a shell's completion"},
                            {"man", "bash", "zsh", "fish"}, [&](std::size_t index) {
                              constexpr std::array writers{man_page, bash_completion, zsh_completion,
                                                           fish_completion};
                              invocation.action = make_print_action(writers.at(index)(get_usage(app)));
                            });
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App* subcommand =
        app.add_subcommand(command.name, command.summary)->group("Commands")->footer(command.examples);
    Arguments arguments(*subcommand);
    subcommand->callback([&invocation, action = command.declare(arguments)] { invocation.action = action; });
    declare_common(*subcommand, invocation.common);
  }
  declare_common(app, invocation.common);
  app.footer("Start with `genrekit predict song.mp3`. `genrekit COMMAND --help` lists the options.");

  std::ranges::transform(args, args.begin(), protect_brackets);
  std::ranges::reverse(args);
  try {
    app.parse(args);
  } catch (const CLI::CallForHelp&) {
    invocation.action = make_print_action(app.help());
  } catch (const CLI::CallForVersion& version) {
    invocation.action = make_print_action(version.what() + std::string("\n"));
  } catch (const CLI::ParseError& error) {
    const auto parsed_commands = app.get_subcommands();
    throw UsageError("{}; see `genrekit {}--help`", error.what(),
                     parsed_commands.empty() ? "" : parsed_commands.front()->get_name() + ' ');
  }
  if (!invocation.action)
    throw UsageError(
        "the command is missing; pass one, as in `genrekit predict song.mp3`; see `genrekit --help`");
  return invocation;
}

}  // namespace genrekit::cli
