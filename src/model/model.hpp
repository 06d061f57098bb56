#pragma once

#include "dataset/dataset.hpp"
#include "learn/metrics.hpp"
#include "model/method.hpp"

namespace genrekit::model {

struct TrainingStatistics;
struct AbstentionPolicy;

/// A fitted method.
struct Model {
  std::string method;
  features::Settings settings;
  std::uint64_t seed = 0;
  features::FeatureUnion feature_union;
  std::vector<std::string> genres;
  learn::Indices genre_song_counts;            ///< The number of training songs of each genre.
  bool multi_label = false;                    ///< A song may have several genres.
  std::vector<std::uint64_t> training_hashes;  ///< Sorted in ascending order.
  learn::FittedClassifier classifier;
  std::shared_ptr<const TrainingStatistics>
      statistics{};  ///< For explanations. Null if the model file has none.
  std::shared_ptr<const AbstentionPolicy> abstention{};  ///< Null if it was not measured.
  double precision = 0;  ///< The target precision of `ok` predictions; 0 if not measured.

  /// Returns a copy with thresholds for the `target` precision; 0 keeps them. Throws UsageError if the
  /// precision was never measured.
  [[nodiscard]] Model with_precision(double target) const;

  [[nodiscard]] bool was_trained_on(const dataset::Song& song) const;

  /// Returns a description of each fitted step.
  [[nodiscard]] std::vector<std::string> describe() const;
};

/// Fits `spec` on identified songs and their analyses. Songs without features are skipped with a warning. A
/// `precision` of 0 selects the default.
Model train_model(std::vector<dataset::Song> songs, const std::vector<features::Analysis>& analyses,
                  const PipelineSpec& spec, const Context& context, double precision = 0);

/// As `train_model`, from one row for each song, in the columns of the feature union of `spec`.
Model fit_model(std::vector<dataset::Song> songs, const learn::Rows& rows, const PipelineSpec& spec,
                const Context& context, double precision = 0);

}  // namespace genrekit::model
