#include "learn/blend/ridge.hpp"

#include <algorithm>

#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "learn/blend/cholesky.hpp"

namespace genrekit::learn {
namespace {

double compute_inverse_trace(const RidgeInverse& inverse) {
  double trace = 0;
  for (std::size_t i = 0; i < inverse.root().rows(); ++i)
    trace += dot(inverse.root().row(i), inverse.root().row(i));
  return trace;
}

/// Returns the block of I - H for the given rows, where the hat matrix H maps targets to fitted values.
using HatComplement = std::function<Matrix(const Indices&)>;

/// The out-of-fold errors of the test rows are their residuals times the inverse of their block of I - H.
RidgeRegression assemble_regression(Matrix coefficients, double degrees_of_freedom, const Matrix& targets,
                                    const Matrix& residuals, const std::vector<Split>& splits,
                                    const HatComplement& complement) {
  RidgeRegression result{std::move(coefficients), multiply_transposed(targets.view(), residuals.view()),
                         degrees_of_freedom};
  const Matrix targets_by_row = transpose_matrix(targets.view());
  const Matrix residuals_by_row = transpose_matrix(residuals.view());
  result.folds.resize(splits.size());
  parallel_for(splits.size(), [&](std::size_t index) {
    const Indices& test = splits[index].test;
    const Matrix test_residuals = transpose_matrix(select_rows(residuals_by_row, test).view());
    const Matrix errors = RidgeInverse(complement(test), 1e-7F).solve(test_residuals);
    RidgeRegression::Fold& fold =
        result.folds[index] = {select_rows(targets_by_row, test), result.residual_scatter};
    add_scaled(fold.fitted.values(), -1, transpose_matrix(errors.view()).values());
    add_product_transposed(fold.residual_scatter.view(), -1, test_residuals.view(), errors.view());
  });
  return result;
}

Matrix compute_scaled_gram(const Matrix& rows, float factor) {
  Matrix gram = multiply_transposed(rows.view(), rows.view());
  for (float& value : gram.values()) value *= factor;
  return gram;
}

RidgeRegression fit_primal_ridge(const Matrix& rows, const Matrix& targets, const RidgeInverse& inverse,
                                 const Matrix& sums, float ridge, const std::vector<Split>& splits) {
  Matrix coefficients = inverse.solve(sums);
  Matrix residuals = targets;
  add_product_transposed(residuals.view(), -1, coefficients.view(), rows.view());
  const Matrix whitening = transpose_matrix(inverse.root().view());
  const auto complement = [&](const Indices& test) {
    constexpr std::size_t band = 128;  // The whitening is triangular, which halves the work.
    const Matrix test_rows = select_rows(rows, test);
    Matrix whitened(test_rows.rows(), test_rows.columns());
    for (std::size_t first = 0; first < test_rows.columns(); first += band) {
      const std::size_t count = std::min(band, test_rows.columns() - first);
      add_product_transposed(whitened.view().slice_columns(first, count), 1,
                             test_rows.view().slice_columns(0, first + count),
                             whitening.view().slice_rows(first, count).slice_columns(0, first + count));
    }
    Matrix block = compute_scaled_gram(whitened, -1);
    for (std::size_t i = 0; i < test.size(); ++i) block(i, i) += 1;
    return block;
  };
  const double degrees_of_freedom =
      static_cast<double>(rows.columns()) - ridge * compute_inverse_trace(inverse);
  return assemble_regression(std::move(coefficients), degrees_of_freedom, targets, residuals, splits,
                             complement);
}

}  // namespace

RidgeRegression fit_kernel_ridge(const Matrix& kernel, const Matrix& targets, float ridge,
                                 const std::vector<Split>& splits) {
  const RidgeInverse inverse(kernel, ridge);
  Matrix coefficients = inverse.solve(targets);
  Matrix residuals = coefficients;
  for (float& value : residuals.values()) value *= ridge;
  const double degrees_of_freedom =
      static_cast<double>(kernel.rows()) - ridge * compute_inverse_trace(inverse);
  return assemble_regression(
      std::move(coefficients), degrees_of_freedom, targets, residuals, splits,
      [&](const Indices& test) { return compute_scaled_gram(select_rows(inverse.root(), test), ridge); });
}

std::vector<RidgeRegression> fit_linear_ridge(const Matrix& rows, const Matrix& targets,
                                              std::span<const float> ridges,
                                              const std::vector<Split>& splits) {
  const Matrix columns = transpose_matrix(rows.view());
  std::vector<RidgeRegression> results;
  // The primal and dual forms are equivalent, so the smaller system is solved.
  if (rows.rows() <= rows.columns()) {
    const Matrix gram = multiply_transposed(rows.view(), rows.view());
    for (const float ridge : ridges) {
      RidgeRegression& result = results.emplace_back(fit_kernel_ridge(gram, targets, ridge, splits));
      result.coefficients = multiply_transposed(result.coefficients.view(), columns.view());
    }
    return results;
  }
  const Matrix scatter = multiply_transposed(columns.view(), columns.view());
  const Matrix sums = multiply_transposed(targets.view(), columns.view());
  for (const float ridge : ridges)
    results.push_back(fit_primal_ridge(rows, targets, RidgeInverse(scatter, ridge), sums, ridge, splits));
  return results;
}

}  // namespace genrekit::learn
