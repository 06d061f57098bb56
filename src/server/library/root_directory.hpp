#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/progress_reporter.hpp"

namespace genrekit::server {

/// Confines file access to one directory. Songs are named by their canonical paths relative to it.
class RootDirectory {
 public:
  /// Throws Error if `path` is not a directory.
  explicit RootDirectory(const Path& path);

  [[nodiscard]] const Path& root() const { return root_; }

  /// Returns sorted, unique relative paths. Symbolic links that point outside are skipped with a warning.
  [[nodiscard]] std::vector<std::string> list_relative_paths(ProgressReporter& reporter) const;

  /// Returns nullopt if the file is missing or resolves to a path outside the root.
  [[nodiscard]] std::optional<std::string> get_relative_path(const Path& path) const;

  /// Throws NotFoundError if the file is missing or was replaced by a symbolic link.
  [[nodiscard]] Path resolve_path(const std::string& name) const;

  /// Opens the file for reading. Throws like `resolve_path`.
  [[nodiscard]] std::shared_ptr<std::FILE> open(const std::string& name) const;

 private:
  Path root_;
};

}  // namespace genrekit::server
