#pragma once

// Patterns in musical terms: their notes, and the bars and tracks in which they occur.

#include "midi/patterns/discovery.hpp"

namespace genrekit::midi::patterns {

struct Occurrence {
  Ticks start;                        ///< Quantized start of the first matched note, in the score's ticks.
  BarPosition position;               ///< Bar position of `start`.
  Beats origin;                       ///< Time of the pattern's first note, whether or not it is matched.
  int transposition = 0;              ///< In semitones from the pattern's notes.
  std::size_t matched_count = 0;      ///< Number of matched notes.
  std::vector<std::uint16_t> tracks;  ///< From 0, ascending.
};

struct PatternNote {
  Beats offset;  ///< From the first note.
  int pitch = 0;
};

struct LocatedPattern {
  std::uint64_t token = 0;
  PatternKey key;
  std::vector<PatternNote> notes;
  std::vector<Occurrence> occurrences;  ///< In time order.
};

/// Finds the translations that match at least the fraction `similarity` of the pattern's notes in `part`.
std::vector<Occurrence> find_occurrences(const Score& score, const Part& part, std::span<const Point> pattern,
                                         double similarity);

/// Converts points of `set` to a pattern without occurrences.
LocatedPattern make_located_pattern(std::span<const Point> pattern, const PointSet& set, Ticks resolution);

/// `discovery` must have been computed from `score`.
LocatedPattern locate_pattern(const Score& score, const Discovery& discovery, const Pattern& pattern);

/// Locates every pattern that has `token`. Their occurrences sum to the token's count.
std::vector<LocatedPattern> locate_token(const Score& score, const Discovery& discovery, std::uint64_t token);

/// Returns text such as "C4+E4 G4 F#4" or "bass_drum+closed_hi_hat acoustic_snare", where + joins
/// simultaneous notes.
std::string format_note_names(const LocatedPattern& pattern);

}  // namespace genrekit::midi::patterns
