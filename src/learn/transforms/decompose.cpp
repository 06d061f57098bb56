#include "learn/transforms/decompose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/error.hpp"

namespace genrekit::learn {
namespace {

Eigen::MatrixXd to_double_matrix(const Matrix& symmetric) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  Eigen::MatrixXd converted =
      Eigen::Map<const Eigen::MatrixXf>(symmetric.values().data(), size, size).cast<double>();
  if (!converted.allFinite())
    throw Error("the feature covariance of size {} has infinite or NaN values", size);
  return converted;
}

}  // namespace

Eigenpairs compute_eigenpairs(const Matrix& symmetric) {
  const std::size_t size = symmetric.rows();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_double_matrix(symmetric));
  Eigenpairs pairs{std::vector<double>(size), Matrix(size, size)};
  for (std::size_t i = 0; i < size; ++i) {
    pairs.values[i] = solver.eigenvalues()(size - 1 - i);
    for (std::size_t j = 0; j < size; ++j) pairs.vectors(i, j) = solver.eigenvectors()(j, size - 1 - i);
  }
  return pairs;
}

Whitening compute_whitening(const Matrix& covariance, double ridge) {
  assert(ridge > 0);
  const std::size_t size = covariance.rows();
  for (;; ridge *= 10) {
    Eigen::MatrixXd regularized = to_double_matrix(covariance);
    regularized.diagonal().array() += ridge;
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> cholesky(regularized);
    if (cholesky.info() != Eigen::Success) continue;
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(size, size);
    cholesky.matrixL().solveInPlace(inverse);
    Whitening whitening{Matrix(size, size), 0, ridge};
    for (std::size_t i = 0; i < size; ++i) {
      whitening.log_determinant -= 2 * std::log(inverse(i, i));
      for (std::size_t j = 0; j <= i; ++j) whitening.factor(i, j) = inverse(i, j);
    }
    return whitening;
  }
}

}  // namespace genrekit::learn
