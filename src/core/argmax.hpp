#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <ranges>
#include <vector>

namespace genrekit {

/// Returns the index of the largest projected value: the lowest index on a tie, and 0 for an empty range.
template <std::ranges::random_access_range Range, class Projection = std::identity>
std::size_t argmax(const Range& values, Projection projection = {}) {
  return static_cast<std::size_t>(std::ranges::max_element(values, {}, projection) - std::begin(values));
}

/// Returns the indices of `values` in descending order of value. The sort is stable.
template <std::ranges::random_access_range Range>
std::vector<std::size_t> argsort_descending(const Range& values) {
  std::vector<std::size_t> order(std::ranges::size(values));
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return values[a] > values[b]; });
  return order;
}

}  // namespace genrekit
