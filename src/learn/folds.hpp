#pragma once

#include "learn/training_set.hpp"

namespace genrekit::learn {

struct Split {
  Indices train;
  Indices test;
};

/// Returns the row indices of each group, with the groups in random order.
std::vector<Indices> shuffle_groups(const Indices& groups, std::uint64_t seed);

/// Returns a fold index for each row, stratified by class as far as keeping each group in one fold allows.
/// Fold `i` targets `fractions[i]` of the rows.
Indices assign_folds(const Labels& labels, const Indices& groups, const std::vector<double>& fractions,
                     std::uint64_t seed);

/// Returns one split per non-empty fold, with that fold as the test set. Empty if there is only one fold.
std::vector<Split> make_splits(const Indices& fold_indices);

/// Returns up to `count` equal-sized folds from `assign_folds`.
std::vector<Split> make_grouped_folds(const Labels& labels, const Indices& groups, std::size_t count,
                                      std::uint64_t seed);

}  // namespace genrekit::learn
