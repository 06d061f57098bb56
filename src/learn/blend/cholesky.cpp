#include "learn/blend/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels.hpp"
#include "core/parallel.hpp"

namespace genrekit::learn {
namespace {

constexpr std::size_t panel_columns = 48;
constexpr std::size_t rows_per_task = 96;

/// Overwrites the lower triangle with its Cholesky factor, and returns the inverse of that factor.
Matrix factor_and_invert(MatrixView<float> square, float min_pivot) {
  Matrix inverse(square.rows, square.rows);
  for (std::size_t i = 0; i < square.rows; ++i) {
    const auto row = square.row(i);
    for (std::size_t j = 0; j < i; ++j) {
      row[j] = (row[j] - dot(row.first(j), square.row(j).first(j))) / square.row(j)[j];
      add_scaled(inverse.row(i), -row[j], inverse.row(j));
    }
    row[i] = std::sqrt(std::max(row[i] - dot(row.first(i), row.first(i)), min_pivot));
    inverse(i, i) = 1;
    for (float& value : inverse.row(i)) value /= row[i];
  }
  return inverse;
}

/// Subtracts the contribution of columns [`start`, `offset`) from a panel of `rows`, given factor rows `top`.
MatrixView<float> update_panel(MatrixView<float> rows, MatrixView<const float> top, std::size_t start,
                               std::size_t offset) {
  const MatrixView<float> panel = rows.slice_columns(offset, top.rows);
  add_product_transposed(panel, -1, rows.slice_columns(start, offset - start),
                         top.slice_columns(start, offset - start));
  return panel;
}

void solve_panel(MatrixView<float> panel, const Matrix& inverse) {
  Matrix solved(panel.rows, panel.columns);
  add_product_transposed(solved.view(), 1, panel, inverse.view());
  for (std::size_t i = 0; i < panel.rows; ++i) std::ranges::copy(solved.row(i), panel.row(i).begin());
}

/// Overwrites the lower triangle with its Cholesky factor, and returns the inverses of its diagonal blocks.
std::vector<Matrix> factor_cholesky(MatrixView<float> work, float min_pivot) {
  std::vector<Matrix> inverses;
  for (std::size_t offset = 0; offset < work.columns; offset += panel_columns) {
    const MatrixView<float> top = work.slice_rows(offset, std::min(panel_columns, work.columns - offset));
    const Matrix& inverse =
        inverses.emplace_back(factor_and_invert(update_panel(top, top, 0, offset), min_pivot));
    parallel_ranges(work.rows - offset - top.rows, rows_per_task, [&](std::size_t first, std::size_t count) {
      solve_panel(update_panel(work.slice_rows(offset + top.rows + first, count), top, 0, offset), inverse);
    });
  }
  return inverses;
}

}  // namespace

RidgeInverse::RidgeInverse(Matrix gram, float ridge) : root_(gram.rows(), gram.rows()) {
  const std::size_t size = gram.rows();
  for (std::size_t i = 0; i < size; ++i) {
    gram(i, i) += ridge;
    root_(i, i) = 1;
  }
  // In exact arithmetic no pivot is below `ridge`; a smaller one is rounding error.
  const std::vector<Matrix> inverses = factor_cholesky(gram.view(), ridge);
  static_assert(rows_per_task % panel_columns == 0);
  parallel_ranges(size, rows_per_task, [&](std::size_t first, std::size_t count) {
    for (std::size_t offset = first; offset < size; offset += panel_columns) {
      const Matrix& inverse = inverses[offset / panel_columns];
      const MatrixView<float> top = gram.view().slice_rows(offset, inverse.rows());
      solve_panel(update_panel(root_.view().slice_rows(first, count), top, first, offset), inverse);
    }
  });
}

Matrix RidgeInverse::solve(const Matrix& right_hand_sides) const {
  Matrix intermediate(right_hand_sides.rows(), right_hand_sides.columns());
  for (std::size_t i = 0; i < root_.rows(); ++i) {
    for (std::size_t rhs = 0; rhs < right_hand_sides.rows(); ++rhs) {
      if (right_hand_sides(rhs, i) != 0)
        add_scaled(intermediate.row(rhs).subspan(i), right_hand_sides(rhs, i), root_.row(i).subspan(i));
    }
  }
  return multiply_transposed(intermediate.view(), root_.view());
}

}  // namespace genrekit::learn
