#pragma once

// Decompositions of symmetric matrices, computed in double precision.

#include "core/matrix.hpp"

namespace genrekit::learn {

struct Eigenpairs {
  std::vector<double> values;  ///< In descending order.
  Matrix vectors;              ///< One unit eigenvector per row.
};

Eigenpairs compute_eigenpairs(const Matrix& symmetric);

struct Whitening {
  Matrix factor;  ///< factor * (covariance + ridge * I) * transpose(factor) is the identity.
  double log_determinant = 0;
  double ridge = 0;
};

/// Starts from `ridge` > 0 and increases it until the Cholesky factorization succeeds.
Whitening compute_whitening(const Matrix& covariance, double ridge);

}  // namespace genrekit::learn
