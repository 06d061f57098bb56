#pragma once

// ROC and reliability curves, the data behind ROC AUC and the calibration error.

#include "learn/metrics.hpp"

namespace genrekit::learn {

struct RocPoint {
  double false_positive_rate = 0;
  double true_positive_rate = 0;
};

/// One-vs-rest ROC curve, with a point per distinct probability. Empty without both positives and negatives.
std::vector<RocPoint> compute_roc_curve(const Labels& truth, const Matrix& probabilities, std::size_t label);

struct ReliabilityBin {
  std::size_t row_count = 0;
  double confidence = 0;  ///< The mean probability of the top class.
  double accuracy = 0;    ///< The fraction of rows whose top class is correct.
};

/// Returns the non-empty bins among ten equal-width confidence bins.
std::vector<ReliabilityBin> compute_reliability_bins(const Labels& truth, const Predictions& predictions);

}  // namespace genrekit::learn
