#pragma once

#include <limits>

#include "learn/training_set.hpp"

namespace genrekit::learn {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The output of a classifier for each row.
struct Predictions {
  Matrix probabilities;         ///< Shape (rows, classes); all 0 for a row without a prediction.
  std::vector<Indices> labels;  ///< Most probable first; empty for a row without a prediction.
};

/// Returns the most probable class.
Indices select_single_label(std::span<const float> probabilities);

/// Returns the most probable class, and every other class with a probability above 0.5.
Indices select_multi_label(std::span<const float> probabilities);

/// Indexed as [true class][predicted class]. An optional last column counts rows without a prediction.
using ConfusionMatrix = std::vector<Indices>;

struct Agreement {
  double accuracy = undefined;
  double kappa = undefined;           ///< Cohen's kappa.
  double kappa_variance = undefined;  ///< The large-sample estimate, by the delta method.
  double matthews = undefined;
};

Agreement compute_agreement(const ConfusionMatrix& counts);

/// Returns the Landis and Koch category, from "poor" to "almost perfect".
std::string_view describe_kappa(double kappa);

/// Returns the probability that a positive row scores above a negative one, with ties counted as one half.
/// NaN unless both positive and negative rows exist.
double compute_roc_auc(std::span<const float> scores, const std::vector<bool>& positive);

struct ClassScores {
  std::size_t support = 0;
  std::size_t predicted_count = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double auc = undefined;
};

/// A row without a prediction counts as an error. Averages cover classes that are present or predicted.
struct Scores {
  double accuracy = 0;      ///< Exact match of the predicted and true label sets.
  double top_accuracy = 0;  ///< The top class is one of the true labels.
  double coverage = 0;
  double macro_f1 = 0;
  double micro_f1 = 0;
  double weighted_f1 = 0;
  double macro_auc = undefined;
  double calibration_error = undefined;  ///< Expected calibration error of the top class, over ten bins.
  std::vector<ClassScores> classes;
  ConfusionMatrix confusion;  ///< The top class against itself if correct, else against the first label.
  Agreement agreement;        ///< Computed from `confusion`.
};

Scores compute_scores(const Labels& truth, const Predictions& predictions);

}  // namespace genrekit::learn
