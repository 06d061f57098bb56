#include "server/library/root_directory.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "server/library/errors.hpp"
#include "storage/directories.hpp"

namespace genrekit::server {
namespace {

[[noreturn]] void throw_song_missing(const std::string& name) {
  throw NotFoundError("{}: is no longer in the directory; scan again", name);
}

}  // namespace

RootDirectory::RootDirectory(const Path& path) {
  if (std::error_code ignored; !is_directory(path, ignored))
    throw Error("{}: is not a directory", path.string());
  root_ = canonical(path);
}

std::optional<std::string> RootDirectory::get_relative_path(const Path& path) const {
  std::error_code ignored;
  const std::string resolved = canonical(path, ignored);
  const std::string prefix = root_ / "";
  if (!resolved.starts_with(prefix)) return {};
  return resolved.substr(prefix.size());
}

std::vector<std::string> RootDirectory::list_relative_paths(ProgressReporter& reporter) const {
  std::vector<std::string> names;
  const std::vector<Path> paths = storage::list_music_files(root_, reporter);
  for (const Path& path : paths) {
    if (auto name = get_relative_path(path)) names.push_back(std::move(*name));
  }
  if (names.size() < paths.size()) {
    reporter.report_warning(
        std::format("skipped {} behind symbolic links that are broken or point outside the directory",
                    format_count(paths.size() - names.size(), "file")));
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Path RootDirectory::resolve_path(const std::string& name) const {
  Path path = root_ / name;
  if (std::error_code ignored; get_relative_path(path) != name || !is_regular_file(path, ignored))
    throw_song_missing(name);
  return path;
}

std::shared_ptr<std::FILE> RootDirectory::open(const std::string& name) const {
  std::FILE* stream = std::fopen(resolve_path(name).c_str(), "rbe");
  if (stream == nullptr) throw Error("{}: cannot be read: {}", name, std::generic_category().message(errno));
  std::shared_ptr<std::FILE> file(stream, std::fclose);
  // Check the opened file again, because the path could have been replaced by a symbolic link in between.
  if (get_relative_path(std::format("/proc/self/fd/{}", fileno(stream))) != name) throw_song_missing(name);
  return file;
}

}  // namespace genrekit::server
