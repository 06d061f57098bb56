#pragma once

// MIDI fingerprints that are invariant to re-saving, transposition, tempo, resolution and track order. The
// sketch is Broder's bottom-k MinHash, from "On the Resemblance and Containment of Documents".

#include <span>

#include "midi/score.hpp"

namespace genrekit::midi {

/// Returns the smallest distinct shingle hashes in ascending order. A shingle is a pitch, relative to its
/// channel's most frequent one, with the intervals between its last five onsets. Drums count only if under
/// 10% of the notes are pitched.
std::vector<std::uint32_t> compute_fingerprint(const Score& score);

/// Returns whether the two sketches share most of their shingles.
bool is_same_sequence(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b);

}  // namespace genrekit::midi
