#pragma once

// Finds matching items through an inverted index, without comparing all pairs.

#include <functional>
#include <utility>

#include "learn/training_set.hpp"

namespace genrekit::learn {

/// Disjoint sets of items.
class UnionFind {
 public:
  explicit UnionFind(std::size_t item_count) : parents_(make_index_range(item_count)) {}

  void unite(std::size_t a, std::size_t b);

  /// Returns, for each item, the lowest index in its set.
  Indices find_roots();

 private:
  std::size_t find_root(std::size_t item);

  Indices parents_;
};

/// A pair of items that share a word.
struct MatchCandidate {
  std::size_t first = 0;
  std::size_t second = 0;    ///< Greater than `first`.
  std::ptrdiff_t shift = 0;  ///< The word's position in `first` minus that in `second`.
  auto operator<=>(const MatchCandidate&) const = default;
};

/// Returns, for each item, the lowest index in its connected component of matches. `is_match` is called
/// concurrently, and only for items that share a word. The candidates per word and item are bounded, so the
/// time is linear in the number of words.
Indices match_items(const std::vector<std::span<const std::uint32_t>>& item_words,
                    const std::function<bool(const MatchCandidate&)>& is_match);

}  // namespace genrekit::learn
