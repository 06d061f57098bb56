#include <charconv>
#include <utility>

#include "app/genre_patterns.hpp"
#include "cli/commands/commands.hpp"
#include "core/text.hpp"
#include "report/output/exports.hpp"
#include "report/patterns/format.hpp"

namespace genrekit::cli {
namespace {

constexpr std::size_t default_pattern_count = 10;

struct PatternsArguments {
  app::PatternSource source;
  std::size_t top = 0;
  storage::OutputFile output;
  Path snippet;
  double similarity = 0;
  std::string token;
};

std::uint64_t parse_token(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with("0x") ? 2 : 0);
  std::uint64_t token = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), token, 16);
  if (error != std::errc() || end != digits.end())
    throw UsageError("--token is '{}', expected up to 16 hexadecimal digits", text);
  return token;
}

void validate_patterns_arguments(const PatternsArguments& args) {
  const int mode_count =
      int{!args.output.path.empty()} + int{!args.snippet.empty()} + int{!args.token.empty()};
  if (mode_count + int{args.top > 0} > 1) throw UsageError("give one of --top, --output, --find and --token");
  if (args.similarity > 0 && args.snippet.empty())
    throw UsageError("--similarity requires --find; for P2's threshold, write --set similarity=FRACTION");
  if (args.source.paths.empty() && (args.source.model.empty() || mode_count > 0))
    throw UsageError("PATH is missing: name a MIDI file or a directory; see `genrekit patterns --help`");
}

/// Returns a callback that prints each file's result, using `print_text` for the table format.
app::PatternCallback make_printer(Console& console, const app::PatternCallback& print_text) {
  if (console.format() == Format::table) return print_text;
  if (console.format() == Format::json)
    return [&console](const app::FilePatterns& file) { console.print(report::patterns_to_json(file)); };
  return [&console, first = true](const app::FilePatterns& file) mutable {
    if (file.status != Status::ok && file.status != Status::error)
      console.report_warning(std::format("{}: {}", file.path.string(), file.message));
    if (std::exchange(first, false)) console.print(report::format_occurrence_csv_header());
    report::write_occurrence_csv(file, [&](std::string_view chunk) { console.print(chunk); });
  };
}

void print_patterns(const PatternsArguments& args, const Context& context, Console& console) {
  app::list_patterns(args.source, args.top > 0 ? args.top : default_pattern_count, context,
                     make_printer(console, [&](const app::FilePatterns& file) {
                       if (file.status != Status::error) console.print(report::format_patterns(file));
                     }));
}

void print_token(const PatternsArguments& args, const Context& context, Console& console) {
  bool found = false;
  app::find_token_occurrences(args.source, parse_token(args.token), context,
                              make_printer(console, [&](const app::FilePatterns& file) {
                                if (file.patterns.empty()) return;
                                found = true;
                                console.print(report::format_patterns(file));
                              }));
  if (console.format() == Format::table && !found)
    console.report_warning(
        "no file has this token; tokens depend on the settings, which --model or --set gives");
}

void print_matches(const PatternsArguments& args, const Context& context, Console& console) {
  app::Snippet snippet{args.snippet};
  if (args.similarity > 0) snippet.similarity = args.similarity;
  std::vector<app::FilePatterns> files;
  app::find_snippet(args.source, snippet, context, make_printer(console, [&](const app::FilePatterns& file) {
                      if (file.status == Status::ok) files.push_back(file);
                    }));
  if (console.format() != Format::table) return;
  const report::Table table = report::make_match_table(files);
  console.print(table);
  console.report_warning(
      std::format("found in {} of {}", table.rows.size(), format_count(files.size(), "file")));
}

void print_pattern_export(const PatternsArguments& args, const Context& context, Console& console) {
  const report::PatternExport written = report::export_patterns(args.source, args.output, context);
  if (console.format() != Format::table)
    return console.print(
        report::Table{{"path", "rows", "files"},
                      {{report::Cell::path(args.output.path), written.row_count, written.file_count}}});
  console.print(std::format("{}: {} from {}\n", escape_unprintable(args.output.path.native()),
                            format_count(written.row_count, "row"),
                            format_count(written.file_count, "file")));
}

void print_genre_patterns(const PatternsArguments& args, const Context& context, Console& console) {
  report::Table table{{"genre", "weight", "column", "token", "key"}};
  std::size_t unresolved_count = 0;
  for (const auto& pattern :
       app::list_genre_patterns(args.source, args.top > 0 ? args.top : default_pattern_count, context)) {
    table.rows.push_back({pattern.genre, report::Cell::number(pattern.weight, 4), pattern.column + 1,
                          app::format_token(pattern.token), pattern.key});
    unresolved_count += pattern.key.empty() ? 1 : 0;
  }
  console.print(table);
  if (unresolved_count > 0) {
    console.report_warning(
        std::format("the model holds only a hash of {}; name its training songs too, to see them",
                    format_count(unresolved_count, "long pattern")));
  }
}

void run_patterns(const PatternsArguments& args, const Context& context, Console& console) {
  validate_patterns_arguments(args);
  if (!args.snippet.empty()) return print_matches(args, context, console);
  if (!args.output.path.empty()) return print_pattern_export(args, context, console);
  if (!args.token.empty()) return print_token(args, context, console);
  if (!args.source.model.empty()) return print_genre_patterns(args, context, console);
  print_patterns(args, context, console);
}

}  // namespace

Command make_patterns_command() {
  return {
      "patterns", "List, export and search for the repeating patterns of MIDI files",
      "A key such as (0|0)(6|3) gives each note's time, in sixths of a quarter, and its semitones from the\n"
      "first. --format csv and json list every occurrence.\n\n"
      "Examples:\n"
      "  genrekit patterns tune.mid --top 5\n"
      "  genrekit patterns tune.mid --set preset=sia-1 --set tracks=separate\n"
      "  genrekit patterns ~/MIDI -o patterns.csv\n"
      "  genrekit patterns ~/MIDI --find riff.mid --similarity 0.9\n"
      "  genrekit patterns --model mine.model",
      [](Arguments& arguments) {
        auto args = std::make_shared<PatternsArguments>();
        arguments.add_paths({"PATH", "", "MIDI files, directories, or label tables"}, args->source.paths);
        arguments.add_integer({"--top", "K", "Patterns to list for each file or genre (default: 10)"},
                              {1, 1000}, args->top);
        arguments.add_output({"-o,--output", "FILE", "Write every pattern of every file, as .csv or .json"},
                             args->output);
        arguments.add_path({"--find", "FILE", "Search for this MIDI snippet, in any transposition"},
                           args->snippet);
        arguments.add_number(
            {"--similarity", "FRACTION", "Fraction of the snippet's notes that must match (default: 0.8)"},
            {0.3, 1}, args->similarity);
        arguments.add_text({"--token", "HEX", "Show where the pattern with this token occurs"}, args->token);
        arguments.add_path(
            {"-m,--model", "FILE",
             "List each genre's strongest patterns; with -o or --token, use the model's settings"},
            args->source.model);
        arguments.add_settings(args->source.settings);
        return [args](const Context& context, Console& console) { run_patterns(*args, context, console); };
      }};
}

}  // namespace genrekit::cli
