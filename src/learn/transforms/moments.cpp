#include "learn/transforms/moments.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/kernels.hpp"
#include "core/text.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

double get_divisor(const Matrix& rows) { return static_cast<double>(std::max<std::size_t>(rows.rows(), 1)); }

template <class Term>
Vector average_columns(const Matrix& rows, Term term) {
  std::vector<double> sums(rows.columns());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += term(rows(i, j), j);
  }
  for (double& sum : sums) sum /= get_divisor(rows);
  return {sums.begin(), sums.end()};
}

/// Returns the sampling error of the covariance divided by its distance from the shrinkage target.
double estimate_ledoit_wolf(const Matrix& residuals, const Matrix& sample, double mean_variance) {
  double fourth_moment = 0;
  for (std::size_t i = 0; i < residuals.rows(); ++i) {
    fourth_moment += std::pow(dot(residuals.row(i), residuals.row(i)), 2) / get_divisor(residuals);
  }
  double squared_norm = 0;
  for (const double value : sample.values()) squared_norm += value * value;
  const double error = (fourth_moment - squared_norm) / get_divisor(residuals);
  const double distance = squared_norm - mean_variance * mean_variance * static_cast<double>(sample.rows());
  return error < distance ? std::max(error, 0.0) / distance : 1;
}

}  // namespace

Vector compute_column_means(const Matrix& rows) {
  return average_columns(rows, [](double value, std::size_t) { return value; });
}

Vector compute_column_deviations(const Matrix& rows, const Vector& means) {
  Vector deviations = average_columns(
      rows, [&](double value, std::size_t j) { return (value - means[j]) * (value - means[j]); });
  for (float& deviation : deviations) deviation = std::sqrt(deviation);
  return deviations;
}

Matrix center_rows(Matrix rows, std::span<const float> center) {
  for (std::size_t i = 0; i < rows.rows(); ++i) add_scaled(rows.row(i), -1, center);
  return rows;
}

Matrix compute_covariance(const Matrix& residuals) {
  if (residuals.columns() > max_covariance_columns) {
    throw Error("a covariance of {} features exceeds the limit of {}", residuals.columns(),
                max_covariance_columns);
  }
  const Matrix columns = transpose_matrix(residuals.view());
  Matrix result = multiply_transposed(columns.view(), columns.view());
  for (float& value : result.values()) value /= static_cast<float>(get_divisor(residuals));
  return result;
}

double compute_total_variance(const Matrix& residuals) {
  double sum = 0;
  for (const double value : residuals.values()) sum += value * value;
  return sum / get_divisor(residuals);
}

Matrix ClassResiduals::pool_residuals() const {
  Matrix stacked(0, means.columns());
  for (const Matrix& class_rows : residuals) {
    for (std::size_t i = 0; i < class_rows.rows(); ++i) stacked.append_row(class_rows.row(i));
  }
  return stacked;
}

ClassResiduals compute_class_residuals(const Matrix& rows, const Labels& labels) {
  ClassResiduals result{Matrix(0, rows.columns()), {}};
  for (const Indices& members : group_rows_by_class(labels)) {
    Matrix class_rows = select_rows(rows, members);
    const Vector mean = compute_column_means(class_rows);
    result.means.append_row(mean);
    result.residuals.push_back(center_rows(std::move(class_rows), mean));
  }
  return result;
}

void check_shrinkage(Shrinkage shrinkage) {
  if (shrinkage && (std::isnan(*shrinkage) || *shrinkage < 0 || *shrinkage > 1)) {
    throw UsageError("shrinkage must be from 0 to 1, not {}", format_number(*shrinkage));
  }
}

Whitening compute_shrunk_whitening(const Matrix& residuals, Shrinkage shrinkage) {
  constexpr double min_shrinkage = 1e-6;  // Above single-precision rounding error.
  Matrix sample = compute_covariance(residuals);
  const double mean_variance = compute_total_variance(residuals) / static_cast<double>(residuals.columns());
  if (!(mean_variance > 0)) return compute_whitening(sample, 1);
  const double fraction = std::max(
      shrinkage ? *shrinkage : estimate_ledoit_wolf(residuals, sample, mean_variance), min_shrinkage);
  for (float& value : sample.values()) value *= static_cast<float>(1 - fraction);
  return compute_whitening(sample, fraction * mean_variance);
}

}  // namespace genrekit::learn
