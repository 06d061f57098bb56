#pragma once

// A sparse matrix X in a layout for products with X * transpose(X), and the solver that uses it.

#include <algorithm>
#include <array>

#include "learn/training_set.hpp"

namespace genrekit::learn {

/// One value for each of several problems that share every pass over the data. Fills one cache line.
constexpr std::size_t lane_count = 8;
struct alignas(64) Lanes : std::array<double, lane_count> {};

/// One entry for each row of X.
using RowLanes = std::vector<Lanes>;

/// Calls `visit(column, value)` for each nonzero value of a dense or sparse row in columns [`first`, `last`).
template <class Visit>
void for_each_entry(const Features& row, std::size_t first, std::size_t last, Visit visit) {
  if (const auto* tokens = std::get_if<Tokens>(&row)) {
    const auto& [keys, counts] = *tokens;
    std::size_t i = std::ranges::lower_bound(keys, first) - keys.begin();
    for (; i < keys.size() && keys[i] < last; ++i) visit(keys[i], counts[i]);
    return;
  }
  const auto& vector = std::get<Vector>(row);
  for (std::size_t column = first; column < last; ++column) {
    if (vector[column] != 0) visit(column, vector[column]);
  }
}

class GramOperator {
 public:
  /// X consists of `rows`, whose column indices are below `columns`, plus a column of ones.
  GramOperator(const Rows& rows, std::size_t columns);

  /// Returns X * transpose(X) * vectors in one pass over the columns, without per-column storage.
  [[nodiscard]] RowLanes multiply(const RowLanes& vectors) const;

  /// The diagonal of X * transpose(X).
  [[nodiscard]] const std::vector<double>& squared_norms() const { return squared_norms_; }

  struct Entry {
    std::uint32_t row;
    float value;
  };

  /// Contiguous columns of equal length, which makes the loop branches predictable.
  struct ColumnRun {
    std::size_t first_entry;
    std::size_t length;
    std::size_t columns;
  };

 private:
  void partition_tasks(const Indices& length_histogram);

  std::vector<double> squared_norms_;
  std::vector<double> diagonal_;  ///< The contribution of columns with one entry, usually the majority.
  std::vector<Entry> entries_;    ///< The entries of the other columns, shortest column first.
  std::vector<std::vector<ColumnRun>> tasks_;
};

/// In each lane, minimizes |w|^2 / 2 + sum over rows of |cost| * log(1 + exp(-sign(cost) * w . x)), until the
/// relative error of w is at most `tolerance`. Returns the dual coefficients a, where w = transpose(X) * a.
RowLanes solve_logistic(const GramOperator& gram, const RowLanes& signed_costs, double tolerance);

}  // namespace genrekit::learn
