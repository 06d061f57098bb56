#pragma once

#include <array>

#include "core/features.hpp"

namespace genrekit::learn {

/// Rows interleaved across SIMD lanes, so that a query is compared with many rows at once. For short rows
/// this is several times faster than core/kernels.hpp, which needs a horizontal sum for each pair.
class PackedMatrix {
 public:
  static constexpr std::size_t rows_per_panel = 64;
  struct alignas(64) Column : std::array<float, rows_per_panel> {};

  enum class Reduction : std::uint8_t { products, squared_differences };

  /// Creates a zero matrix.
  PackedMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_((rows + rows_per_panel - 1) / rows_per_panel * columns) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] Vector row(std::size_t index) const;
  void set_row(std::size_t index, std::span<const float> values);

  /// Sets target(i, j) to the reduction of query i and row `first` + j. `first` must start a panel.
  void reduce_pairwise(MatrixView<float> target, Reduction reduction, MatrixView<const float> queries,
                       std::size_t first) const;

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::vector<Column> values_;
};

}  // namespace genrekit::learn
