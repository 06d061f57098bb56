#pragma once

// The 2-D map and the nearest-neighbor index of the songs of one modality.

#include "app/similarity.hpp"
#include "server/library/song_table.hpp"

namespace genrekit::server {

struct LibraryMap {
  std::vector<SongId> songs;
  Matrix coordinates;  ///< Shape (songs, 2), with values from 0 to 1.
};

/// Embeds the songs by their rows of `features` and by their probabilities in `table`, which cluster each
/// genre.
LibraryMap compute_library_map(const std::vector<SongId>& songs, const app::SongVectors& features,
                               const SongTable& table, std::uint64_t seed);

struct SongNeighbor {
  SongId id = 0;
  float distance = 0;
};

/// A reusable index with the distance metric of `genrekit similar`.
class NeighborIndex {
 public:
  NeighborIndex(std::vector<SongId> songs, app::SongVectors features)
      : songs_(std::move(songs)), index_(std::move(features)) {}

  /// Returns the neighbors, nearest first, or nullopt if `song` is not in the index.
  [[nodiscard]] std::optional<std::vector<SongNeighbor>> find_nearest(SongId song, std::size_t count) const;

 private:
  std::vector<SongId> songs_;
  app::SongIndex index_;
};

}  // namespace genrekit::server
