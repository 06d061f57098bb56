#pragma once

// Statistics of the training songs, stored for explanations only. No prediction depends on them.

#include "learn/enrichment.hpp"
#include "model/model.hpp"

namespace genrekit::model {

/// The expected fraction of false positives among a genre's enriched patterns.
inline constexpr double false_discovery_rate = 0.05;
inline constexpr std::size_t max_enriched_patterns = 100;

struct TrainingStatistics {
  learn::Indices genre_song_counts;  ///< Here and below, duplicates count once.
  std::size_t song_count = 0;

  Vector means;  ///< One for each of the model's `FeatureValues`.
  Vector deviations;
  Matrix genre_means;  ///< Shape (genres, feature values).

  /// Up to `max_enriched_patterns` for each genre, most significant first. Empty unless the features are
  /// patterns.
  std::vector<learn::Enrichment> patterns;

  /// For each genre, the transition counts between the drums' note values, in row-major order. Empty unless
  /// the features are rhythm transitions.
  Matrix transitions;

  /// The genres of each exemplar that the classifier stores, and its base name or "".
  std::vector<learn::Indices> exemplar_genres;
  std::vector<std::string> exemplar_names;

  void save(Writer& writer) const;
  static TrainingStatistics load(Reader& reader, const Model& model);
};

/// Takes identified songs, with a row and the model's class indices for each. The result lists no exemplars.
TrainingStatistics compute_statistics(const Model& model, const std::vector<dataset::Song>& songs,
                                      const learn::Rows& rows, const learn::Labels& labels);

/// As `compute_statistics`, with exemplars, for the songs that `model` was just fitted on.
TrainingStatistics compute_training_statistics(const Model& model, const std::vector<dataset::Song>& songs,
                                               const learn::TrainingSet& training);

/// True if the model's first feature set is called `name`.
bool uses_features(const Model& model, std::string_view name);

}  // namespace genrekit::model
