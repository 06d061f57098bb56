#pragma once

// Ridge-regularized linear and kernel discriminant analysis. Both derive from one ridge regression on class
// indicators and a (classes, classes) correction by the Woodbury identity.

#include "learn/folds.hpp"

namespace genrekit::learn {

/// Linear class scores, such as log-likelihoods, without priors. An empty class has zero weights and bias.
struct Discriminant {
  Matrix weights;  ///< Shape (classes, inputs).
  Vector biases;

  [[nodiscard]] Matrix decision_function(const Matrix& inputs) const;

  /// Adds `factor` times `other`. The first call sets the shape.
  void accumulate_scaled(float factor, const Discriminant& other);
};

struct Scorer {
  Discriminant fitted;
  Matrix held_out;  ///< Out-of-fold scores of shape (rows, classes).
};

/// Fits one scorer per shrinkage on the columns of `rows`. A shrinkage is the ridge per training row, for a
/// kernel whose diagonal is near 1.
std::vector<Scorer> fit_linear_scorers(const Matrix& rows, const Labels& labels,
                                       std::span<const float> shrinkages, const std::vector<Split>& splits);

/// Fits scorers on a precomputed kernel matrix. Each shrinkage also yields the regression itself as a scorer,
/// which has lower variance where classes overlap.
std::vector<Scorer> fit_kernel_scorers(const Matrix& kernel, const Labels& labels,
                                       std::span<const float> shrinkages, const std::vector<Split>& splits);

}  // namespace genrekit::learn
