#include "learn/training_set.hpp"

#include <algorithm>
#include <ranges>

namespace genrekit::learn {

Matrix stack_rows(const Rows& rows) {
  Matrix matrix(rows.size(), rows.empty() ? 0 : std::get<Vector>(*rows.front()).size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& vector = std::get<Vector>(*rows[i]);
    assert(vector.size() == matrix.columns());
    std::ranges::copy(vector, matrix.row(i).begin());
  }
  return matrix;
}

Rows unstack_rows(const Matrix& matrix) {
  Rows rows;
  rows.reserve(matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    rows.push_back(make_row(Vector(matrix.row(i).begin(), matrix.row(i).end())));
  }
  return rows;
}

Labels Labels::make_single_label(std::size_t class_count, const Indices& classes) {
  Labels labels;
  labels.class_count = class_count;
  for (const std::size_t label : classes) labels.row_classes.push_back({label});
  return labels;
}

Indices Labels::count_class_sizes() const {
  Indices sizes(class_count);
  for (const Indices& classes : row_classes) {
    for (const std::size_t label : classes) ++sizes[label];
  }
  return sizes;
}

Labels Labels::select_rows(const Indices& rows) const {
  return {class_count, select_items(row_classes, rows), multi_label, parents};
}

TrainingSet TrainingSet::select_rows(const Indices& indices) const {
  return {select_items(rows, indices), labels.select_rows(indices), select_items(groups, indices), seed,
          reporter};
}

Indices make_index_range(std::size_t count) {
  return std::views::iota(0UZ, count) | std::ranges::to<Indices>();
}

}  // namespace genrekit::learn
