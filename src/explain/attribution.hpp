#pragma once

// Model-agnostic feature attributions, computed only through `predict`. docs/guide/explain.md has the method.

#include "explain/explanation.hpp"
#include "explain/feature_labels.hpp"
#include "model/feature_values.hpp"
#include "model/training_statistics.hpp"

namespace genrekit::explain {

/// Requires a model with named feature values. `model` and `statistics` must outlive this object.
class GroupAttributor {
 public:
  GroupAttributor(const model::Model& model, const model::TrainingStatistics& statistics, std::uint64_t seed);

  /// Returns each feature group's effect on the genre's log-odds, relative to the training mean.
  [[nodiscard]] std::vector<Attribution> attribute_song(const learn::Row& song, std::size_t genre) const;

  /// Returns the positive attributions for the genre's mean song, largest first. If the feature values do not
  /// determine the model's input, effects are NaN and the order is by absolute z-score.
  [[nodiscard]] std::vector<Attribution> attribute_genre(std::size_t genre) const;

 private:
  [[nodiscard]] std::vector<Attribution> describe_groups(std::span<const float> values) const;
  [[nodiscard]] std::vector<Attribution> compute_attributions(std::span<const float> values,
                                                              const learn::Row& song, std::size_t genre,
                                                              std::size_t pair_count) const;

  const model::Model& model_;
  const model::TrainingStatistics& statistics_;
  std::uint64_t seed_;
  model::FeatureValues feature_values_;
  std::vector<FeatureGroup> groups_;
};

/// Returns each token's effect on the genre's log-odds. Only the most frequent tokens are attributed; the
/// others are held fixed and get 0.
std::vector<double> estimate_token_effects(const model::Model& model, const Tokens& song, std::size_t genre,
                                           std::uint64_t seed);

}  // namespace genrekit::explain
