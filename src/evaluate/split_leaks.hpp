#pragma once

#include "dataset/song.hpp"
#include "learn/folds.hpp"

namespace genrekit::evaluate {

/// A test song with a duplicate or a song by the same artist in the training set of its split.
struct SplitLeak {
  enum class Cause : std::uint8_t { duplicate, artist };

  std::size_t song = 0;
  Cause cause = Cause::duplicate;
  Path source;  ///< A duplicate in the training set, or else a training song by the same artist.
};

std::string_view to_string(SplitLeak::Cause cause);

/// Returns at most one leak per song, sorted by song index.
std::vector<SplitLeak> find_split_leaks(const std::vector<dataset::Song>& songs,
                                        const std::vector<learn::Split>& splits);

}  // namespace genrekit::evaluate
