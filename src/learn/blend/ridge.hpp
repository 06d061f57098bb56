#pragma once

// Ridge regression with closed-form out-of-fold predictions, which need no refitting.

#include "learn/folds.hpp"

namespace genrekit::learn {

struct RidgeRegression {
  /// The regression restricted to the training rows of one split.
  struct Fold {
    Matrix fitted;            ///< Shape (test rows, targets).
    Matrix residual_scatter;  ///< As below, for the training rows of the split.
  };

  Matrix coefficients;            ///< Shape (targets, inputs).
  Matrix residual_scatter;        ///< Shape (targets, targets): targets times transposed residuals.
  double degrees_of_freedom = 0;  ///< The effective number of parameters.
  std::vector<Fold> folds{};
};

/// Fits one regression per ridge on the columns of `rows`. `targets` has shape (targets, rows).
std::vector<RidgeRegression> fit_linear_ridge(const Matrix& rows, const Matrix& targets,
                                              std::span<const float> ridges,
                                              const std::vector<Split>& splits);

/// Fits a regression on a precomputed kernel matrix of the training rows.
RidgeRegression fit_kernel_ridge(const Matrix& kernel, const Matrix& targets, float ridge,
                                 const std::vector<Split>& splits);

}  // namespace genrekit::learn
