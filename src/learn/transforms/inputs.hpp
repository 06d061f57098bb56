#pragma once

// Validation and conversion of the rows, labels and names that steps receive.

#include <string>

#include "learn/step.hpp"

namespace genrekit::learn {

/// Throws UsageError unless `value` is in (0, 1].
void check_fraction(std::string_view setting, double value);

/// Throws Error unless a fitted step receives the column count that it was fitted on.
void check_column_count(std::size_t actual, std::size_t expected);

/// Calls `stack_rows` after `check_column_count` on each row.
Matrix stack_checked_rows(const Rows& rows, std::size_t columns);

/// Returns the row indices of each class. A multi-label row appears under each of its classes.
std::vector<Indices> group_rows_by_class(const Labels& labels);

/// Returns the classes that have at least one row.
Indices find_present_classes(const Labels& labels);

/// Return the name, or a one-based number if `names` has none.
std::string get_column_name(const DisplayNames& names, std::size_t column);
std::string get_class_name(const DisplayNames& names, std::size_t label);

/// Appends the description of a nested step, indented by one level.
void append_indented(std::vector<std::string>& lines, const std::vector<std::string>& inner);

/// Returns the length, at least 1, of the shortest prefix whose sum reaches `fraction` of the total.
std::size_t count_to_reach_fraction(const std::vector<double>& values, double fraction);

/// Returns the features as the type that a fitted step accepts. Only a corrupt model supplies another type.
template <class Expected>
const Expected& get_features(const Features& features) {
  if (const auto* expected = std::get_if<Expected>(&features)) return *expected;
  throw Error("corrupt model: a step cannot accept {} features", to_string(get_feature_type(features)));
}

}  // namespace genrekit::learn
