#pragma once

// Inputs of the abstention policy: the distance from a row to each class, and out-of-fold predictions.

#include <optional>

#include "learn/folds.hpp"
#include "learn/step.hpp"

namespace genrekit::learn {

/// Both matrices have shape (rows, classes).
struct DistancePredictions {
  Matrix probabilities;
  Matrix distances{};  ///< To the nearest training rows of each class; all 0 if unsupported.
};

/// Predictions for training rows, each from a fit that excludes the row's fold.
struct OutOfFoldPredictions {
  Indices rows;
  DistancePredictions predictions;
  bool is_grouped = false;  ///< No group is on both sides of a split.
};

class DistanceClassifier {
 public:
  virtual ~DistanceClassifier() = default;

  [[nodiscard]] virtual DistancePredictions predict_with_distances(const Rows& rows) const = 0;

  /// Computed during `fit` and not serialized.
  [[nodiscard]] virtual const std::optional<OutOfFoldPredictions>& out_of_fold_predictions() const = 0;
};

/// Both functions forward to the final estimator of a pipeline.
DistancePredictions predict_with_distances(const Classifier& classifier, const Rows& rows);
std::optional<OutOfFoldPredictions> find_out_of_fold_predictions(const Classifier& classifier);

struct InnerFolds {
  std::vector<Split> splits;
  bool is_grouped = false;
};

/// Returns grouped folds, or ungrouped folds if most test rows would lack training rows of their class, as
/// when each class has a single artist.
InnerFolds make_inner_folds(const TrainingSet& training, std::size_t count);

/// Fits the estimator on each of five inner folds and predicts the held-out rows.
OutOfFoldPredictions cross_val_predict(const Estimator& estimator, const TrainingSet& training);

}  // namespace genrekit::learn
