#pragma once

// Combines the held-out scores of several scorers into calibrated probabilities.

#include "learn/blend/link.hpp"

namespace genrekit::learn {

/// Out-of-fold scores of the training rows.
struct HeldOutScores {
  std::vector<Matrix> scores;  ///< One matrix of shape (rows, classes) per scorer.
  Matrix trained_mask;         ///< Shape (rows, classes): 1 if the row's training fold has the class, else 0.
  Labels labels;
};

/// score = sum(weight * scores) + class bias + log prior.
struct Calibration {
  Vector weights;  ///< One non-negative weight per scorer.
  Vector biases;
  LinkFunction link;
};

/// Minimizes the cross-entropy, regularized toward equal weights and zero biases for small datasets.
Calibration fit_calibration(HeldOutScores held_out);

/// Returns the smoothed log frequency of each class.
Vector compute_log_prior(const Labels& labels);

}  // namespace genrekit::learn
