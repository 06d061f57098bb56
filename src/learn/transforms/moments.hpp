#pragma once

// Means, standard deviations and covariances of rows. All are maximum-likelihood estimates (divisor n).

#include <optional>

#include "learn/training_set.hpp"
#include "learn/transforms/decompose.hpp"

namespace genrekit::learn {

/// The column limit of steps that store a (columns, columns) matrix.
constexpr std::size_t max_covariance_columns = 8192;

Vector compute_column_means(const Matrix& rows);
Vector compute_column_deviations(const Matrix& rows, const Vector& means);

/// Subtracts `center` from each row.
Matrix center_rows(Matrix rows, std::span<const float> center);

/// Both require centered rows.
Matrix compute_covariance(const Matrix& residuals);
double compute_total_variance(const Matrix& residuals);

/// Class means and the residuals around them.
struct ClassResiduals {
  Matrix means;                   ///< Shape (classes, columns); zeros for an empty class.
  std::vector<Matrix> residuals;  ///< Each class's rows minus its mean.

  [[nodiscard]] Matrix pool_residuals() const;
};

ClassResiduals compute_class_residuals(const Matrix& rows, const Labels& labels);

/// The shrinkage of a covariance toward its mean variance times the identity, from 0 to 1. nullopt selects
/// the Ledoit-Wolf estimate.
using Shrinkage = std::optional<double>;

/// Throws UsageError if `shrinkage` is outside [0, 1].
void check_shrinkage(Shrinkage shrinkage);

/// Returns the whitening of the shrunk covariance of `residuals`, which may be singular before shrinkage.
Whitening compute_shrunk_whitening(const Matrix& residuals, Shrinkage shrinkage);

}  // namespace genrekit::learn
