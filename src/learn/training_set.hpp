#pragma once

// The training data that every estimator receives.

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/features.hpp"

namespace genrekit {
class ProgressReporter;
}

namespace genrekit::learn {

/// Rows are shared, so a fold costs one pointer per row.
using Row = std::shared_ptr<const Features>;
using Rows = std::vector<Row>;
using Indices = std::vector<std::size_t>;

inline Row make_row(Features features) { return std::make_shared<const Features>(std::move(features)); }

/// Convert between vector rows and a matrix.
Matrix stack_rows(const Rows& rows);
Rows unstack_rows(const Matrix& matrix);

/// The class labels of each row. A class may have no rows, since a fold need not contain every class.
struct Labels {
  std::size_t class_count = 0;
  std::vector<Indices> row_classes;  ///< At least one class per row.
  bool multi_label = false;          ///< Each class is an independent binary label.
  Indices parents;  ///< The zero-based parent class of each class; empty without a hierarchy.

  /// Creates labels with exactly one class per row.
  static Labels make_single_label(std::size_t class_count, const Indices& classes);

  [[nodiscard]] Indices count_class_sizes() const;
  [[nodiscard]] Labels select_rows(const Indices& rows) const;
};

struct TrainingSet {
  Rows rows;
  Labels labels;
  Indices groups;  ///< Rows with the same group stay on one side of any inner split.
  std::uint64_t seed = 0;
  ProgressReporter* reporter = nullptr;  ///< Receives the progress of a long fit; may be null.

  [[nodiscard]] TrainingSet select_rows(const Indices& indices) const;
};

/// Returns 0, 1, ..., count - 1.
Indices make_index_range(std::size_t count);

template <class T>
std::vector<T> select_items(const std::vector<T>& items, const Indices& indices) {
  std::vector<T> result;
  result.reserve(indices.size());
  for (const std::size_t index : indices) result.push_back(items[index]);
  return result;
}

}  // namespace genrekit::learn
