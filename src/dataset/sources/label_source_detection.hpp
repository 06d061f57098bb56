#pragma once

// Detects whether the first-level subdirectories are genres or only storage.

#include <vector>

#include "core/context.hpp"

namespace genrekit::dataset {

/// True if a sample of `files` shows that the subdirectories are not genres and the tags are. A warning says
/// so, or suggests tags or playlists if the sample is ambiguous.
bool should_prefer_tags(const std::vector<Path>& files, const Path& directory, const Context& context);

}  // namespace genrekit::dataset
