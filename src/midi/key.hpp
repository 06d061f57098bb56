#pragma once

#include <array>
#include <span>

#include "core/key.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

/// A weight for each pitch class, from C.
using Chroma = std::array<float, 12>;

struct KeyEstimate : Key {
  float correlation = 0;  ///< Pearson correlation with the key profile.
};

/// Returns the total duration in ticks of each pitch class, excluding drums.
Chroma compute_pitch_class_durations(std::span<const Note> notes);

/// Returns the key whose Krumhansl-Kessler profile has the highest correlation with `weights`. Uniform
/// weights give C major with correlation 0.
KeyEstimate detect_key(const Chroma& weights);

}  // namespace genrekit::midi
