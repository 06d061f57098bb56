#pragma once

// A score prepared for feature extraction: quantized, divided into bars, and split into parts with roles.

#include <span>
#include <vector>

#include "midi/general_midi.hpp"
#include "midi/key.hpp"
#include "midi/onsets.hpp"

namespace genrekit::midi {

constexpr Ticks beat{480};
constexpr Ticks sixteenth{120};
constexpr Ticks anticipation{60};  ///< A note up to this early belongs to the next sixteenth.
constexpr std::size_t slot_count = 16;
constexpr int highest_bass_pitch = 50;

inline double to_beats(Ticks time) { return static_cast<double>(time.value) * (1.0 / beat.value); }

/// Bars shorter than three beats are merged, so that 2/4 aligns with 4/4.
struct Bar {
  Ticks start;
  Ticks length;
  Seconds beat_length;
  TimeSignature signature;
};

/// The metrical position and the part of a note.
struct NotePosition {
  std::uint32_t bar = 0;    ///< Index into `AnalyzedScore::bars`.
  std::uint16_t part = 0;   ///< Index into `AnalyzedScore::parts`.
  std::uint16_t phase = 0;  ///< Ticks after the last beat.
  std::uint8_t slot = 0;    ///< The nearest sixteenth of the bar, modulo `slot_count`.

  /// Returns the nearest twelfth of the beat, which distinguishes straight from swung timing.
  [[nodiscard]] std::size_t get_twelfth() const { return (phase + beat.value / 24) / (beat.value / 12) % 12; }
};

/// The notes of one program on one channel. For a drum part, only the program and the note count are set.
struct Part {
  std::uint8_t program = 0;
  bool drum = false;
  InstrumentFamily family{};
  std::size_t note_count = 0;
  std::size_t bar_count = 0;  ///< Bars in which the part has an onset.
  double mean_pitch = 0;
  double melody_score = 0;  ///< Higher for parts that resemble a melody; the scale is arbitrary.
  std::vector<Onset> onsets;
};

using Line = std::span<const Onset>;

struct AnalyzedScore {
  /// `source` must have at least one note.
  explicit AnalyzedScore(const Score& source);
  AnalyzedScore(const AnalyzedScore&) = delete;  // The lines point into the parts.
  AnalyzedScore& operator=(const AnalyzedScore&) = delete;

  [[nodiscard]] const NotePosition& get_position(const Onset& onset) const {
    return positions[onset.first_note];
  }
  [[nodiscard]] double bar_count() const { return static_cast<double>(bars.size()); }

  /// Converts `time` at the tempo of the bar at `position`.
  [[nodiscard]] double to_milliseconds(Ticks time, const NotePosition& position) const {
    return 1000 * to_beats(time) * bars[position.bar].beat_length.value;
  }

  const Score& score;
  std::vector<Note> notes;              ///< At `beat` ticks per quarter; very long notes are truncated.
  std::vector<NotePosition> positions;  ///< One for each note.
  std::vector<Bar> bars;                ///< Only bars with an onset, so silence does not affect densities.
  std::vector<Part> parts;
  NoteIndices pitched_notes;
  NoteIndices drum_notes;
  std::vector<Onset> pitched;
  std::vector<Onset> drums;
  Line melody;  ///< The best melody part; use its highest pitches. All lines are empty for a drum solo.
  Line bass;    ///< The best bass part; use its lowest pitches.
  Line chords;  ///< The part with the most chords.
  Chroma pitch_class_durations{};
  KeyEstimate key;
  Seconds active_duration;  ///< Total duration of `bars`.
};

/// Estimates the delay from the notated bar lines to the perceived downbeats, because files often start with
/// a pickup or a rest that their bar lines ignore. Returns 0 unless the evidence is strong.
Ticks estimate_downbeat_delay(const AnalyzedScore& analyzed);

}  // namespace genrekit::midi
