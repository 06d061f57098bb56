#pragma once

// The 104 features of "A Two-Step Approach for Classifying Music Genre on the Strength of AHP Weighted
// Musical Features".

#include <array>
#include <cstdint>
#include <span>

#include "core/features.hpp"
#include "midi/key.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

/// Whether pitches, intervals and chords are reported as counts or as fractions of their group.
enum class FrequencyMode : std::uint8_t { counts, fractions };

/// Returns names of the form `group.detail`; the groups are pitch, interval, chord, rhythm and entropy.
const std::vector<std::string>& get_two_step_columns();

/// Ignores drums. Throws NoPrediction if there are too few pitched notes.
Vector extract_two_step_features(const Score& score, FrequencyMode frequency = FrequencyMode::counts);

/// In nats, for templates of 2 pitches that match within 3 semitones.
struct PitchEntropies {
  double approximate = 0;  ///< Pincus's ApEn.
  double sample = 0;       ///< Richman and Moorman's SampEn; its upper bound if there is no match.
};

constexpr std::size_t min_entropy_pitch_count = 4;

/// Computes both entropies exactly, in time linear in the number of pitches.
PitchEntropies compute_pitch_entropies(std::span<const std::uint8_t> pitches);

/// Counts, for each of the seven diatonic triads from the tonic, the beats that it matches best. Only beats
/// with an onset of a `selected` note count. In a minor key, both sevenths are the seventh degree.
std::array<float, 7> count_triads(const Score& score, std::span<const std::uint32_t> selected,
                                  const Key& key);

}  // namespace genrekit::midi
