#pragma once

// Low-dimensional views of the songs' features, for figures. No score depends on them.

#include "core/context.hpp"
#include "dataset/song.hpp"
#include "learn/clustering/dendrogram.hpp"

namespace genrekit::evaluate {

struct SongMap {
  learn::Indices songs;
  Matrix points;  ///< Shape (songs, 2).
  std::size_t fitted_song_count = 0;
  std::string x_label;
  std::string y_label;
};

struct Projections {
  std::vector<dataset::Song>
      songs;  ///< The songs that have features. The other members index into this list.
  learn::Labels labels;
  SongMap pca;  ///< Unsupervised; fitted on the displayed songs or a sample of them.
  /// Fitted on half of the groups and applied to the other half, because LDA separates even random labels on
  /// its training data. With one component, the y axis is the first principal component. nullopt if the
  /// groups cannot be split.
  std::optional<SongMap> lda;
  learn::Indices leaves;  ///< The songs in `tree`: all of them, or a sample.
  learn::Dendrogram tree;
};

/// `rows` is null for songs without features. Returns nullopt unless at least three songs have features.
std::optional<Projections> compute_projections(const std::vector<dataset::Song>& songs,
                                               const learn::Labels& labels, const learn::Rows& rows,
                                               const Context& context);

}  // namespace genrekit::evaluate
