#include "app/audit.hpp"

#include "cli/commands/commands.hpp"
#include "report/audit/format.hpp"

namespace genrekit::cli {
namespace {

void print_audit(const evaluate::Audit& audit, std::size_t top, Console& console) {
  if (console.format() == Format::json) return console.print(report::audit_to_json(audit));
  if (console.format() == Format::csv) return console.print(report::make_audit_table(audit));
  console.print(report::format_audit(audit, top));
}

}  // namespace

Command make_audit_command() {
  return {"audit", "Find duplicates, leaks, wrong labels and other problems in labelled songs",
          "Each finding says what to do, and no file is changed. The checks are unusable, duplicate-leak,\n"
          "artist-leak, shortcut, conflicting-labels, wrong-label, exact-duplicate, near-duplicate,\n"
          "tiny-genre and damaged.\n\n"
          "Examples:\n"
          "  genrekit audit ~/Music/sorted\n"
          "  genrekit audit labels.csv --check exact-duplicate,near-duplicate --format csv",
          [](Arguments& arguments) {
            auto request = std::make_shared<app::AuditRequest>();
            auto top = std::make_shared<std::size_t>(5);
            arguments.add_list({"--check", "A,B", "Checks to run (default: all)"}, request->checks);
            arguments.add_integer({"--top", "K", "Findings shown for each check in the table (default: 5)"},
                                  {0, 1e9}, *top);
            arguments.add_dataset(request->data);
            return [request, top](const Context& context, Console& console) {
              print_audit(app::audit_songs(*request, context), *top, console);
            };
          }};
}

}  // namespace genrekit::cli
