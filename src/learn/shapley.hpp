#pragma once

// Attributes a change in a score to the individual input changes.

#include <functional>

#include "learn/training_set.hpp"

namespace genrekit::learn {

/// Applies the changes in `order`, and returns the initial score followed by the score after each change.
using PermutationScorer = std::function<std::vector<double>(const Indices& order)>;

/// Estimates each change's Shapley value from `pair_count` random permutations and their reverses. The values
/// sum to the total change, and are exact without three-way interactions. The scorer is called concurrently.
std::vector<double> estimate_shapley_values(std::size_t change_count,
                                            const PermutationScorer& score_permutation,
                                            std::size_t pair_count, std::uint64_t seed);

}  // namespace genrekit::learn
