#pragma once

#include "dataset/input_songs.hpp"
#include "features/analysis.hpp"
#include "learn/clustering/dendrogram.hpp"

namespace genrekit::app {

/// A dendrogram of songs, cut into clusters.
struct Clustering {
  std::string description;           ///< Names the features, transforms and linkage.
  std::vector<dataset::Song> songs;  ///< The leaves of the tree.
  std::vector<std::string> genres;
  learn::Labels labels;  ///< An unlabeled song has no class.
  learn::Dendrogram tree;
  std::size_t cluster_count = 1;
  learn::Indices cluster_of_song;  ///< Zero-based; the output numbers clusters from 1.
};

}  // namespace genrekit::app

namespace genrekit::app {

struct ClusterRequest {
  dataset::SongPaths inputs;
  bool unlabeled = false;  ///< Do not treat directory names as genres.
  std::optional<features::Modality> modality;
  std::vector<std::string> features;    ///< Empty for `auto`.
  features::Settings settings;          ///< Settings of the feature sets and the transforms.
  Path model;                           ///< If set, this model's columns replace `features`.
  std::vector<std::string> transforms;  ///< Empty to standardize where needed; "none" for no transform.
  std::string linkage = "ward";
  std::size_t cluster_count = 0;  ///< 0 for the genre count or, without labels, the most persistent count.
};

/// Skips songs without features, with a warning. Throws Error if fewer than two remain.
Clustering cluster_songs(const ClusterRequest& request, const Context& context);

}  // namespace genrekit::app
