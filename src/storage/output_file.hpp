#pragma once

// The checks that keep a command's output from replacing a user's file. An empty path passes all of them.

#include <functional>
#include <vector>

#include "core/file.hpp"

namespace genrekit::storage {

struct OutputFile {
  Path path;           ///< Empty to write nothing.
  bool force = false;  ///< Also replace a file that genrekit did not write, unless it is an input.
};

/// Throws UsageError unless `path` has one of the lowercase `extensions`, such as ".svg".
void require_extension(const Path& path, const std::vector<std::string>& extensions);

/// Throws UsageError if `output` is one of `inputs`, under any name.
void require_not_input(const Path& output, const std::vector<Path>& inputs);

/// Throws UsageError if the path holds a non-empty file that `is_generated` rejects and `force` is not set,
/// and Error if the path cannot be written.
void require_replaceable(const OutputFile& output, const std::function<bool(const Path&)>& is_generated);

}  // namespace genrekit::storage
