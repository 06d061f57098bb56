#include "storage/output_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "storage/directories.hpp"

namespace genrekit::storage {

void require_extension(const Path& path, const std::vector<std::string>& extensions) {
  if (path.empty() || std::ranges::contains(extensions, get_extension(path))) return;
  const std::string others = join({extensions.begin(), extensions.end() - 1}, ", ");
  throw UsageError("{}: the output path must end in {}{}{}", path.string(), others,
                   others.empty() ? "" : " or ", extensions.back());
}

void require_not_input(const Path& output, const std::vector<Path>& inputs) {
  std::error_code ignored;
  if (!exists(output, ignored)) return;
  if (std::ranges::any_of(inputs, [&](const Path& input) { return equivalent(input, output, ignored); }))
    throw UsageError("{}: is an input, so it cannot be the output", output.string());
}

void require_replaceable(const OutputFile& output, const std::function<bool(const Path&)>& is_generated) {
  std::error_code ignored;
  const auto status = std::filesystem::status(output.path, ignored);
  // Opening a pipe as a test would send its reader an end of file.
  if (output.path.empty() || is_other(status)) return;
  const AtomicFile write_test(output.path);
  if (output.force || !is_regular_file(status) || is_empty(output.path)) return;
  try {
    if (is_generated(output.path)) return;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file that cannot be parsed is not ours.
  }
  throw UsageError(
      "{}: exists, and genrekit did not write it or it was edited since; choose another path, or replace it "
      "with --force (force=True in Python)",
      output.path.string());
}

}  // namespace genrekit::storage
