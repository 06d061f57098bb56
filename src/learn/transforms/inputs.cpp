#include "learn/transforms/inputs.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace genrekit::learn {

void check_fraction(std::string_view setting, double value) {
  if (value > 0 && value <= 1) return;
  throw UsageError("{} must be above 0 and at most 1, not {}", setting, format_number(value));
}

void check_column_count(std::size_t actual, std::size_t expected) {
  if (actual != expected) throw Error("the model takes {} features, but was given {}", expected, actual);
}

Matrix stack_checked_rows(const Rows& rows, std::size_t columns) {
  for (const Row& row : rows) check_column_count(get_features<Vector>(*row).size(), columns);
  return rows.empty() ? Matrix(0, columns) : stack_rows(rows);
}

std::vector<Indices> group_rows_by_class(const Labels& labels) {
  std::vector<Indices> members(labels.class_count);
  for (std::size_t row = 0; row < labels.row_classes.size(); ++row) {
    for (const std::size_t label : labels.row_classes[row]) members[label].push_back(row);
  }
  return members;
}

Indices find_present_classes(const Labels& labels) {
  const Indices sizes = labels.count_class_sizes();
  Indices present = make_index_range(labels.class_count);
  std::erase_if(present, [&](std::size_t label) { return sizes[label] == 0; });
  return present;
}

std::string get_column_name(const DisplayNames& names, std::size_t column) {
  return column < names.columns.size() ? names.columns[column] : std::format("column {}", column + 1);
}

std::string get_class_name(const DisplayNames& names, std::size_t label) {
  return label < names.classes.size() ? names.classes[label] : std::format("class {}", label + 1);
}

void append_indented(std::vector<std::string>& lines, const std::vector<std::string>& inner) {
  for (const std::string& line : inner) lines.push_back("    " + line);
}

std::size_t count_to_reach_fraction(const std::vector<double>& values, double fraction) {
  constexpr double epsilon = 1e-9;
  const double target = (fraction - epsilon) * std::accumulate(values.begin(), values.end(), 0.0);
  std::size_t count = 0;
  for (double cumulative = 0; count < values.size() && (count == 0 || cumulative < target); ++count)
    cumulative += values[count];
  return count;
}

}  // namespace genrekit::learn
