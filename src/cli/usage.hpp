#pragma once

// Generates the man page and shell completions from the command declarations.

#include <string>
#include <vector>

namespace genrekit::cli {

struct ArgumentUsage {
  std::vector<std::string> names;  ///< Such as "-o" and "--output"; none for a positional argument.
  std::string placeholder;         ///< Empty for a flag.
  std::string help;
  std::vector<std::string> choices;
  bool takes_path = false;
  bool required = false;
  bool repeats = false;
};

struct CommandUsage {
  std::string name;
  std::string summary;
  std::string notes;  ///< Indented lines are examples.
  std::vector<ArgumentUsage> positionals;
  std::vector<ArgumentUsage> options;  ///< Excludes the common options.
};

struct Usage {
  std::string version;
  CommandUsage program;
  std::vector<CommandUsage> commands;
  std::vector<ArgumentUsage> common;  ///< The options of every command.
};

std::string man_page(const Usage& usage);
std::string bash_completion(const Usage& usage);
std::string zsh_completion(const Usage& usage);
std::string fish_completion(const Usage& usage);

}  // namespace genrekit::cli
