#pragma once

#include "core/genre_names.hpp"
#include "dataset/song.hpp"

namespace genrekit::dataset {

/// Gives genres that differ only in case or whitespace their most frequent spelling, level by level.
void merge_spellings(std::vector<Song>& songs);

}  // namespace genrekit::dataset
