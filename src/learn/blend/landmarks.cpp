#include "learn/blend/landmarks.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels.hpp"

namespace genrekit::learn {
namespace {

constexpr float quantization_step = Landmarks::clip_limit / QuantizedMatrix::clip_limit;

QuantizedMatrix quantize_rows(const Matrix& rows) {
  std::vector<std::int8_t> quantized(rows.values().size());
  std::ranges::transform(rows.values(), quantized.begin(), [](float value) {
    return static_cast<std::int8_t>(std::lrint(value / quantization_step));
  });
  return {quantized, rows.columns()};
}

/// Returns the mean L1 distance over all row pairs. The gap between two adjacent levels contributes once for
/// each pair with one row on either side.
double compute_mean_distance(const QuantizedMatrix& quantized) {
  constexpr std::size_t levels = 2 * QuantizedMatrix::clip_limit + 1;
  const std::vector<std::int8_t> values = quantized.values();
  Matrix counts(quantized.columns(), levels);
  for (std::size_t i = 0; i < values.size(); ++i)
    ++counts(i % quantized.columns(), values[i] + QuantizedMatrix::clip_limit);
  double mean = 0;
  for (std::size_t column = 0; column < quantized.columns(); ++column) {
    double cumulative_count = 0;
    for (const float count : counts.row(column)) {
      cumulative_count += count;
      mean +=
          2 * cumulative_count * (quantized.rows() - cumulative_count) / quantized.rows() / quantized.rows();
    }
  }
  return mean;
}

}  // namespace

Landmarks::Landmarks(const Matrix& rows) : quantized_(quantize_rows(rows)) {
  const double mean = compute_mean_distance(quantized_);
  gamma_ = mean > 0 ? static_cast<float>(2 / mean) : 0;
}

Landmarks Landmarks::load(Reader& reader, Kernel kernel) {
  const auto columns = reader.read<std::size_t>();
  const auto quantized = reader.read<std::vector<std::int8_t>>();
  Reader::expect(columns > 0 && !quantized.empty() && quantized.size() % columns == 0,
                 "the landmark value count is {}, expected a positive multiple of {}", quantized.size(),
                 columns);
  Landmarks landmarks(QuantizedMatrix(quantized, columns));
  landmarks.gamma_ = reader.read<float>();
  if (kernel == Kernel::gaussian) {
    Matrix& rows = landmarks.gaussian_rows_ = Matrix(landmarks.rows(), columns);
    std::ranges::transform(quantized, rows.values().begin(),
                           [](std::int8_t code) { return quantization_step * code; });
    for (std::size_t i = 0; i < rows.rows(); ++i)
      landmarks.squared_norms_.push_back(dot(rows.row(i), rows.row(i)));
  }
  return landmarks;
}

void Landmarks::save(Writer& writer) const {
  writer.write(columns());
  writer.write(quantized_.values());
  writer.write(gamma_);
}

Matrix Landmarks::compute_squared_distances(const Matrix& inputs) const {
  Matrix values = multiply_transposed(inputs.view(), gaussian_rows_.view());
  for (std::size_t i = 0; i < inputs.rows(); ++i) {
    const float squared_norm = dot(inputs.row(i), inputs.row(i));
    const auto row = values.row(i);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = squared_norm - 2 * row[j] + squared_norms_[j];
  }
  return values;
}

Matrix Landmarks::compute_distances(const Matrix& inputs) const {
  Matrix values = squared_norms_.empty() ? quantize_rows(inputs).compute_l1_distances(quantized_)
                                         : compute_squared_distances(inputs);
  for (float& value : values.values()) value *= gamma_;
  return values;
}

Matrix Landmarks::apply_kernel(Matrix distances) {
  for (float& value : distances.values()) value = -value;
  for (std::size_t i = 0; i < distances.rows(); ++i) exponentiate(distances.row(i));
  return distances;
}

}  // namespace genrekit::learn
