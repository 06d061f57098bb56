#include "cli/commands/commands.hpp"
#include "core/parallel.hpp"
#include "storage/cache.hpp"

namespace genrekit::cli {
namespace {

int run(const std::vector<std::string>& args) {
  const Invocation invocation = parse_command_line(
      args, {make_predict_command(), make_train_command(), make_evaluate_command(), make_audit_command(),
             make_explain_command(), make_features_command(), make_cluster_command(), make_similar_command(),
             make_chords_command(), make_patterns_command(), make_rhythm_command(), make_tag_command(),
             make_serve_command(), make_info_command(), make_methods_command()});
  const CommonOptions& common = invocation.common;
  Console console(common.format);
  storage::Cache cache(storage::get_default_cache_directory(), console);
  const Context context{console, common.no_cache ? nullptr : &cache, common.seed};
  run_with_threads(common.thread_count, [&] { invocation.action(context, console); });
  return console.finish();
}

int report_failure(std::string_view message, int status) {
  Console(Format::table).report_warning(message);
  return status;
}

}  // namespace
}  // namespace genrekit::cli

int main(int argc, char** argv) {
  using genrekit::cli::report_failure;
  try {
    return genrekit::cli::run({argv + 1, argv + argc});
  } catch (const genrekit::UsageError& error) {
    return report_failure(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory", 1);
  } catch (const std::exception& error) {
    return report_failure(error.what(), 1);
  }
}
