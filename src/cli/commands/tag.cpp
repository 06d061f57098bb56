#include "app/tag.hpp"

#include "cli/command.hpp"
#include "cli/commands/commands.hpp"
#include "core/text.hpp"

namespace genrekit::cli {
namespace {

using app::TagOutcome;
using Results = std::vector<app::TagResult>;

struct TagArguments {
  app::TagRequest request;
  bool write = false;
  bool undo = false;
  bool confirm = false;
  bool replace = false;
  bool refresh = false;
};

Results execute_tag_request(TagArguments args, const Context& job) {
  if (int{args.write} + int{args.undo} + int{args.confirm} > 1)
    throw UsageError("give only one of --write, --undo and --confirm");
  if ((args.undo || args.confirm) && (args.replace || args.refresh))
    throw UsageError("--replace and --refresh are for writing, not for --undo or --confirm");
  if (args.undo) return app::undo_tags(args.request.paths, job);
  if (args.confirm) return app::confirm_tags(args.request.paths, job);
  args.request.mode = args.write ? app::TagMode::write : app::TagMode::preview;
  args.request.replace = args.replace   ? app::ReplacePolicy::all
                         : args.refresh ? app::ReplacePolicy::predicted
                                        : app::ReplacePolicy::nothing;
  return app::tag_files(args.request, job);
}

report::Json result_to_json(const app::TagResult& result) {
  report::Json::Members members = report::make_path_members(result.path);
  members.insert(members.end(),
                 {{"outcome", to_string(result.outcome)},
                  {"before", report::Json::array(result.before)},
                  {"after", report::Json::array(result.after)},
                  {"probability", result.probability ? report::Json(*result.probability) : report::Json()},
                  {"reason", result.reason}});
  return report::Json::object(members);
}

report::Cells result_to_row(const app::TagResult& result) {
  return {report::Cell::path(result.path),
          to_string(result.outcome),
          join(result.before, "; "),
          join(result.after, "; "),
          result.probability ? report::Cell::percent(*result.probability) : report::Cell(),
          result.reason};
}

std::string format_summary(const Results& results) {
  std::map<TagOutcome, std::size_t> counts;
  for (const app::TagResult& result : results) ++counts[result.outcome];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [outcome, count] : counts)
    parts.push_back(std::format("{} {}", count, to_string(outcome)));
  const char* hint = counts.contains(TagOutcome::would_write) ? " Nothing has changed yet: add --write."
                     : counts.contains(TagOutcome::written)   ? " --undo reverts it."
                                                              : "";
  return std::format("{}{}{}.{}\n", format_count(results.size(), "file"), parts.empty() ? "" : ": ",
                     join(parts, ", "), hint);
}

void run_tag_command(const TagArguments& args, const Context& job, Console& console) {
  const Results results = execute_tag_request(args, job);
  report::Table table{{"path", "outcome", "before", "after", "probability", "reason"}};
  // Unchanged and unsure files are too many to list for a directory, but are listed if named individually.
  const bool lists_all = console.format() == Format::csv || results.size() <= args.request.paths.size();
  for (const app::TagResult& result : results) {
    if (console.format() == Format::json) {
      console.print(result_to_json(result));
    } else if (lists_all ||
               (result.outcome != TagOutcome::unchanged && result.outcome != TagOutcome::unsure)) {
      table.rows.push_back(result_to_row(result));
    }
  }
  if (console.format() == Format::csv) console.print(table);
  if (console.format() == Format::table)
    console.print((table.rows.empty() ? "" : report::format_table(table) + '\n') + format_summary(results));
}

}  // namespace

Command make_tag_command() {
  return {"tag", "Write genres to files, reversibly",
          "Shows what it would change, and writes only with --write. It fills empty genres, never from an "
          "unsure\n"
          "answer, and changes nothing else in a file.\n\n"
          "Examples:\n"
          "  genrekit tag ~/Music --model mine.model\n"
          "  genrekit tag ~/Music --model mine.model --precision 0.95 --write\n"
          "  genrekit tag ~/Music --undo\n"
          "  genrekit tag ~/Music/Checked --confirm",
          [](Arguments& arguments) {
            auto args = std::make_shared<TagArguments>();
            arguments.add_paths({"PATH", "", "Audio files, and directories or playlists of them", true},
                                args->request.paths);
            arguments.add_flag("--write", "Change the files", args->write);
            arguments.add_flag("--undo", "Restore the previous genres", args->undo);
            arguments.add_flag("--confirm", "Accept the genres that genrekit wrote as yours, for training",
                               args->confirm);
            arguments.add_flag("--refresh", "Also replace unconfirmed genres that genrekit wrote",
                               args->refresh);
            arguments.add_flag("--replace", "Also replace any other genre, even your own", args->replace);
            arguments.add_enumeration({"--levels", "", "How much of \"Rock > Punk\" to write (default: all)"},
                                      {"all", "first", "last"}, args->request.levels);
            add_model_arguments(arguments, args->request.model);
            return [args](const Context& job, Console& console) { run_tag_command(*args, job, console); };
          }};
}

}  // namespace genrekit::cli
