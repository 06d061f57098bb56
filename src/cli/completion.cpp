#include <format>

#include "cli/usage.hpp"
#include "core/text.hpp"

namespace genrekit::cli {
namespace {

using OptionUsages = std::vector<ArgumentUsage>;

/// Inserts a backslash before each character in `special`.
std::string escape_characters(std::string_view text, std::string_view special) {
  std::string result;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

/// Returns a double-quoted string for bash and zsh.
std::string quote_for_shell(std::string_view text) { return '"' + escape_characters(text, "\"\\$`") + '"'; }

/// Returns the shell code that sets `options` and `values` from the word before the cursor.
std::string format_bash_case(const std::string& pattern, const CommandUsage& command,
                             const OptionUsages& common) {
  const auto values = [](const ArgumentUsage& argument) {
    return argument.takes_path ? "/" : quote_for_shell(join(argument.choices, " "));
  };
  std::vector<std::string> names;
  std::string cases;
  for (const OptionUsages* options : {&command.options, &common}) {
    for (const ArgumentUsage& option : *options) {
      names.push_back(join(option.names, " "));
      if (!option.placeholder.empty())
        cases += std::format("        {}) values={} ;;\n", join(option.names, "|"), values(option));
    }
  }
  if (!command.positionals.empty())
    cases += std::format("        *) values={} ;;\n", values(command.positionals.front()));
  return std::format("    {})\n      options={}\n      case $previous in\n{}      esac ;;\n", pattern,
                     quote_for_shell(join(names, " ")), cases);
}

std::string format_zsh_specifications(const CommandUsage& command, const OptionUsages& common) {
  const auto value = [](const ArgumentUsage& argument) {
    const std::string choices = argument.choices.empty() ? " " : '(' + join(argument.choices, " ") + ')';
    return std::format(":{}:{}", escape_characters(argument.placeholder, ":"),
                       argument.takes_path ? "_files" : choices);
  };
  std::string text;
  const auto add = [&](const std::string& specification) {
    text += " \\\n      " + quote_for_shell(specification);
  };
  for (const OptionUsages* options : {&command.options, &common}) {
    for (const ArgumentUsage& option : *options) {
      for (const std::string& name : option.names) {
        const bool takes_value = !option.placeholder.empty();
        add(std::format("*{}{}[{}]{}", name, takes_value && name.starts_with("--") ? "=" : "",
                        escape_characters(option.help, "[]\\"), takes_value ? value(option) : ""));
      }
    }
  }
  for (const ArgumentUsage& positional : command.positionals)
    add((positional.repeats ? "*" : "") + value(positional));
  return text;
}

std::string format_fish_line(const std::string& condition, const ArgumentUsage& argument) {
  std::string line = "complete -c genrekit" + condition;
  for (const std::string& name : argument.names)
    line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
  if (!argument.names.empty() && !argument.placeholder.empty()) line += argument.takes_path ? " -r" : " -x";
  if (argument.takes_path) line += " -F";
  if (!argument.choices.empty()) line += std::format(" -a '{}'", join(argument.choices, " "));
  return line + std::format(" -d '{}'\n", escape_characters(argument.help, "'\\"));
}

std::vector<std::string> get_command_names(const Usage& usage) {
  std::vector<std::string> names;
  names.reserve(usage.commands.size());
  for (const CommandUsage& command : usage.commands) names.push_back(command.name);
  return names;
}

}  // namespace

std::string bash_completion(const Usage& usage) {
  std::string cases;
  for (const CommandUsage& command : usage.commands)
    cases += format_bash_case(command.name, command, usage.common);
  CommandUsage program = usage.program;
  program.positionals = {{{}, "COMMAND", "", get_command_names(usage)}};
  return std::format(R"sh(_genrekit() {{
  local current=$2 previous=$3 command='' options='' values='' word
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD - 1}}"; do
    case $word in {}) command=$word && break ;; esac
  done
  case $command in
{}{}  esac
  [[ $current == -* ]] && values=$options
  if [[ $values == / ]]; then
    compopt -o default
  else
    mapfile -t COMPREPLY < <(compgen -W "$values" -- "$current")
  fi
}}
complete -F _genrekit genrekit
)sh",
                     join(get_command_names(usage), "|"), cases,
                     format_bash_case("*", program, usage.common));
}

std::string zsh_completion(const Usage& usage) {
  std::string commands;
  std::string cases;
  for (const CommandUsage& command : usage.commands) {
    commands += std::format("  {}\n", quote_for_shell(command.name + ':' + command.summary));
    cases += std::format("    {}) _arguments{} ;;\n", command.name,
                         format_zsh_specifications(command, usage.common));
  }
  return std::format(R"sh(#compdef genrekit
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a commands=(
{})
_arguments -C{} \
      ':COMMAND:->command' '*::ARGUMENT:->argument' && return
case $state in
  command) _describe command commands ;;
  argument) case $words[1] in
{}  esac ;;
esac
)sh",
                     commands, format_zsh_specifications(usage.program, usage.common), cases);
}

std::string fish_completion(const Usage& usage) {
  const std::string before_command =
      std::format(" -n 'not __fish_seen_subcommand_from {}'", join(get_command_names(usage), " "));
  std::string text = "complete -c genrekit -f\n";
  for (const ArgumentUsage& option : usage.common) text += format_fish_line("", option);
  for (const ArgumentUsage& option : usage.program.options) text += format_fish_line(before_command, option);
  for (const CommandUsage& command : usage.commands) {
    text += format_fish_line(before_command, {{}, "COMMAND", command.summary, {command.name}});
    const std::string command_condition = std::format(" -n '__fish_seen_subcommand_from {}'", command.name);
    for (const ArgumentUsage& option : command.options) text += format_fish_line(command_condition, option);
    for (const ArgumentUsage& positional : command.positionals)
      text += format_fish_line(command_condition, positional);
  }
  return text;
}

}  // namespace genrekit::cli
