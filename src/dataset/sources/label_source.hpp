#pragma once

#include "dataset/songs.hpp"

namespace genrekit::dataset {

/// In the order of LabelSource, after `automatic`.
inline const std::vector<std::string> label_source_names{"folders", "tags", "playlists"};

/// Returns the source of the labels; `automatic` for a label table. By default a directory is labeled by its
/// subdirectories, else by its playlists, else by its tags. Throws UsageError if `source.labels` does not
/// apply to `source.path`.
LabelSource resolve_label_source(const DataSource& source);

}  // namespace genrekit::dataset
