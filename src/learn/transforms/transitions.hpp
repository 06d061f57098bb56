#pragma once

// Markov chains: converts counts of short state paths to a transition probability matrix.

#include "learn/step.hpp"

namespace genrekit::learn {

/// A token key encodes a path of up to four states. Each state is stored as its index plus 1 in this many
/// bits, with the most recent state in the lowest bits.
constexpr unsigned state_bits = 16;

struct TransitionSettings {
  std::size_t states = 18;         ///< The number of states to keep.
  std::vector<std::string> names;  ///< The name of every possible state, for the column names.
};

/// Converts tokens to the row-major transition matrix. Its columns are the most frequent training states, in
/// ascending order. Its rows are the same states or, for longer paths, equally many of the most frequent
/// prefixes. Each row sums to 1 or is zero. `fit` throws UsageError unless the tokens are equal-length paths
/// over the named states.
Transformer make_transition_matrix(TransitionSettings settings);

FittedTransform load_transitions(Reader& reader);

}  // namespace genrekit::learn
