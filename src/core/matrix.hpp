#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <vector>

namespace genrekit {

/// A non-owning, strided view of a row-major matrix.
template <class Number>
struct MatrixView {
  Number* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  [[nodiscard]] std::span<Number> row(std::size_t index) const { return {data + index * stride, columns}; }
  [[nodiscard]] MatrixView slice_rows(std::size_t first, std::size_t count) const {
    assert(first + count <= rows);
    return {data + first * stride, count, columns, stride};
  }
  [[nodiscard]] MatrixView slice_columns(std::size_t first, std::size_t count) const {
    assert(first + count <= columns);
    return {data + first, rows, count, stride};
  }
  operator MatrixView<const Number>() const { return {data, rows, columns, stride}; }
};

/// A row-major float matrix. For linear algebra, use kernels.hpp or an Eigen map of `values()`.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}
  Matrix(std::size_t rows, std::size_t columns, std::vector<float> values)
      : rows_(rows), columns_(columns), values_(std::move(values)) {
    assert(values_.size() == rows * columns);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::span<float> values() { return values_; }
  [[nodiscard]] std::span<const float> values() const { return values_; }
  [[nodiscard]] std::span<float> row(std::size_t index) { return view().row(index); }
  [[nodiscard]] std::span<const float> row(std::size_t index) const { return view().row(index); }
  [[nodiscard]] MatrixView<float> view() { return {values_.data(), rows_, columns_, columns_}; }
  [[nodiscard]] MatrixView<const float> view() const { return {values_.data(), rows_, columns_, columns_}; }
  float& operator()(std::size_t row, std::size_t column) { return values_[row * columns_ + column]; }
  float operator()(std::size_t row, std::size_t column) const { return values_[row * columns_ + column]; }
  bool operator==(const Matrix&) const = default;

  void append_row(std::span<const float> row) {
    assert(row.size() == columns_);
    values_.insert(values_.end(), row.begin(), row.end());
    ++rows_;
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<float> values_;
};

Matrix transpose_matrix(MatrixView<const float> matrix);

/// Returns the rows at the indices `rows`, in that order.
Matrix select_rows(const Matrix& matrix, std::span<const std::size_t> rows);

}  // namespace genrekit
