#include <format>

#include "cli/usage.hpp"
#include "core/text.hpp"

namespace genrekit::cli {
namespace {

/// Escapes the characters that roff would alter, so that examples can be pasted into a shell.
std::string escape_roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char character : text) {
    if (character == '\\') {
      escaped += "\\e";
    } else if (std::string_view("-'`~^").find(character) != std::string_view::npos) {
      escaped += std::format("\\[char{}]", static_cast<int>(character));
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string format_arguments(const std::vector<ArgumentUsage>& arguments) {
  std::string text;
  for (const ArgumentUsage& argument : arguments) {
    text += std::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", escape_roff(join(argument.names, ", ")),
                        argument.names.empty() ? "" : " ", escape_roff(argument.placeholder),
                        escape_roff(argument.help));
  }
  return text;
}

std::string format_paragraphs(const std::string& notes) {
  std::string text = ".PP\n";
  for (const std::string& line : split(notes, '\n')) {
    if (line.empty()) {
      text += ".PP\n";
    } else {
      text +=
          line.starts_with(' ') ? std::format(".EX\n{}\n.EE\n", escape_roff(line)) : escape_roff(line) + '\n';
    }
  }
  return text;
}

std::string format_command(const CommandUsage& command) {
  std::string synopsis = command.name;
  for (const ArgumentUsage& positional : command.positionals) {
    const std::string placeholder = positional.placeholder + (positional.repeats ? "..." : "");
    synopsis += positional.required ? ' ' + placeholder : std::format(" [{}]", placeholder);
  }
  return std::format(".SS genrekit {}\n{}.\n{}{}{}", escape_roff(synopsis), escape_roff(command.summary),
                     format_arguments(command.positionals), format_arguments(command.options),
                     format_paragraphs(command.notes));
}

}  // namespace

std::string man_page(const Usage& usage) {
  std::string sections;
  for (const CommandUsage& command : usage.commands) sections += format_command(command);
  return std::format(R"(.TH GENREKIT 1 "" "genrekit {}"
.nh
.ad l
.SH NAME
genrekit \- music genre classification for audio and MIDI
.SH SYNOPSIS
\fBgenrekit\fR \fICOMMAND\fR [\fIOPTION\fR]... [\fIARGUMENT\fR]...
.SH DESCRIPTION
{}
{}.SH OPTIONS
{}.SS Options of every command
{}.SH COMMANDS
{}.SH EXIT STATUS
0 if every file was read, 1 if something failed, and 2 for wrong usage.
)",
                     usage.version, escape_roff(usage.program.summary),
                     format_paragraphs(usage.program.notes), format_arguments(usage.program.options),
                     format_arguments(usage.common), sections);
}

}  // namespace genrekit::cli
