#include "core/matrix.hpp"

#include <algorithm>

namespace genrekit {

Matrix transpose_matrix(MatrixView<const float> matrix) {
  constexpr std::size_t tile = 16;  // One cache line of the result.
  Matrix result(matrix.columns, matrix.rows);
  for (std::size_t first = 0; first < matrix.rows; first += tile) {
    const std::size_t last = std::min(first + tile, matrix.rows);
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      for (std::size_t row = first; row < last; ++row) result(column, row) = matrix.row(row)[column];
    }
  }
  return result;
}

Matrix select_rows(const Matrix& matrix, std::span<const std::size_t> rows) {
  Matrix result(rows.size(), matrix.columns());
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(matrix.row(rows[i]), result.row(i).begin());
  return result;
}

}  // namespace genrekit
