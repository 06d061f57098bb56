#pragma once

// Models the drum part as a Markov chain of note values, following Corrêa, Saito and Costa.

#include "core/features.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

struct MarkovChainSettings {
  std::size_t order = 1;     ///< Order of the Markov chain: 1 to 3.
  bool intensity = false;    ///< Whether a state includes the relative velocity.
  bool instruments = false;  ///< Whether a state includes the drums that are played.
};

/// A token key encodes a state sequence. Each state plus 1 takes this many bits, the latest one lowest.
constexpr unsigned rhythm_state_bits = 16;

/// Returns the names of all states under any settings, starting with the plain values of
/// `get_rhythm_values()`.
const std::vector<std::string>& get_rhythm_state_names();

/// Counts the state sequences. Throws NoPrediction if there are no drums, or too few strokes for one
/// sequence.
Tokens count_rhythm_transitions(const Score& score, const MarkovChainSettings& settings = {});

}  // namespace genrekit::midi
