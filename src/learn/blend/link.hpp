#pragma once

// The link function from class scores to probabilities.

#include "learn/classifiers/label_mode.hpp"

namespace genrekit::learn {

/// Single-label: the softmax. Multi-label: the logit of a class is its score plus `offset`, minus `coupling`
/// times the log-sum-exp of the other scores. A coupling of 0 makes classes independent, and 1 equals the
/// softmax, which suits labels that rarely co-occur.
struct LinkFunction {
  LabelMode label_mode = LabelMode::single_label;
  float coupling = 0;
  float offset = 0;

  [[nodiscard]] Matrix compute_probabilities(Matrix scores) const;

  struct Loss {
    double cross_entropy = 0;
    double coupling_gradient = 0;
    double offset_gradient = 0;
  };

  /// Returns the loss over the finite scores, and overwrites `scores` with the gradient.
  Loss compute_loss(Matrix& scores, const Matrix& targets) const;
};

}  // namespace genrekit::learn
