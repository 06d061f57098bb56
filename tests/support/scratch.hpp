#pragma once

#include "core/file.hpp"

namespace genrekit::test {

/// A temporary directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

  /// Writes a file, creating its parent directories.
  Path write(const Path& name, std::string_view bytes) const;

 private:
  Path path_;
};

std::string read_contents(const Path& path);

}  // namespace genrekit::test
