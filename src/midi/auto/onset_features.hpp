#pragma once

// Features of any sequence of onsets: melody, bass, chords or drums.

#include "midi/auto/analyzed_score.hpp"
#include "midi/auto/statistics.hpp"

namespace genrekit::midi {

/// One bit per sixteenth-note slot of a bar.
using OnsetMask = std::uint16_t;

/// Returns the slots at which a notation such as "x..x" contains `mark`.
constexpr OnsetMask parse_onset_mask(std::string_view notation, char mark) {
  OnsetMask bits = 0;
  for (std::size_t slot = 0; slot < notation.size(); ++slot) bits |= notation[slot] == mark ? 1U << slot : 0U;
  return bits;
}

/// Returns a mask with one bit per pitch class or interval.
constexpr unsigned make_tone_mask(std::initializer_list<unsigned> tones) {
  unsigned bits = 0;
  for (const unsigned tone : tones) bits |= 1U << tone;
  return bits;
}

/// Converts a pitch-class mask to intervals above `root`, which is less than 12.
constexpr unsigned transpose_to_root(unsigned tones, unsigned root) {
  return tones * 0x1001U >> root & 0xFFFU;
}

/// Returns the mask of intervals above the onset's lowest note.
inline unsigned get_chord_shape(const Onset& onset) {
  return transpose_to_root(onset.pitch_classes, onset.lowest % 12U);
}

/// Returns one onset mask per bar of the piece.
std::vector<OnsetMask> compute_bar_masks(const AnalyzedScore& analyzed, Line line);

/// Counts the bars that contain an onset.
double count_active_bars(std::span<const OnsetMask> masks);

/// Returns the Jaccard similarity of the onsets, over the bars in which both sequences play.
double compute_jaccard_similarity(std::span<const OnsetMask> first, std::span<const OnsetMask> second);

/// Measures the similarity of each bar to the bars 1, 2 and 4 earlier.
void extract_repetition_features(std::span<const OnsetMask> masks, std::string_view prefix,
                                 FeatureWriter& writer);

/// Measures the distribution of inter-onset intervals, as note values.
void extract_note_value_features(Line line, FeatureWriter& writer);

/// Measures the onset frequency at each sixteenth of the bar.
void extract_position_features(const AnalyzedScore& analyzed, Line line, FeatureWriter& writer);

/// Measures density, articulation, syncopation and repetition.
void extract_timing_features(const AnalyzedScore& analyzed, Line line, FeatureWriter& writer);

/// Measures the range, intervals, scale degrees and recurring motifs of the pitches that `voice` selects.
void extract_contour_features(const AnalyzedScore& analyzed, Line line, std::uint8_t Onset::* voice,
                              FeatureWriter& writer);

}  // namespace genrekit::midi
