#pragma once

#include "core/file.hpp"

namespace genrekit::storage {

/// Returns a string that changes with every write to the file. It is empty if the file is missing or
/// unlinked.
std::string get_file_version(const Path& path);

}  // namespace genrekit::storage
