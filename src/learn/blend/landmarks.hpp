#pragma once

#include "core/features.hpp"
#include "learn/blend/quantized_matrix.hpp"

namespace genrekit::learn {

/// The training rows that a kernel compares inputs with, quantized to one byte per value.
class Landmarks {
 public:
  /// Model format 1 uses the Gaussian kernel.
  enum class Kernel : std::uint8_t { laplacian, gaussian };

  /// The maximum absolute input value.
  static constexpr float clip_limit = 4;

  explicit Landmarks(const Matrix& rows);
  static Landmarks load(Reader& reader, Kernel kernel);
  void save(Writer& writer) const;

  [[nodiscard]] std::size_t rows() const { return quantized_.rows(); }
  [[nodiscard]] std::size_t columns() const { return quantized_.columns(); }

  /// Returns shape (inputs, landmarks): 0 for equal rows, and about 2 for unrelated rows.
  [[nodiscard]] Matrix compute_distances(const Matrix& inputs) const;

  /// Converts distances to kernel values.
  static Matrix apply_kernel(Matrix distances);

 private:
  explicit Landmarks(QuantizedMatrix quantized) : quantized_(std::move(quantized)) {}

  [[nodiscard]] Matrix compute_squared_distances(const Matrix& inputs) const;

  QuantizedMatrix quantized_;
  float gamma_ = 0;
  Matrix gaussian_rows_;  ///< Empty for the Laplacian kernel.
  Vector squared_norms_;
};

}  // namespace genrekit::learn
