#pragma once

// Chords, key estimation from chords, and their names. Pitch class 0 is C.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/key.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

/// The values index `qualities`.
enum class Quality : std::uint8_t { maj, min, maj6, seventh, maj7, min6, min7, hdim7, dim, aug };

struct QualityDefinition {
  std::string_view harte;
  std::string_view symbol;  ///< The lead-sheet suffix.
  Quality triad;
  unsigned tones;  ///< Bit i is set for the tone i semitones above the root.
};

template <class... Steps>
constexpr unsigned make_tone_mask(Steps... semitones) {
  return ((1U << semitones) | ...);
}

constexpr std::array<QualityDefinition, 10> qualities{
    {{"maj", "", Quality::maj, make_tone_mask(0, 4, 7)},
     {"min", "m", Quality::min, make_tone_mask(0, 3, 7)},
     {"maj6", "6", Quality::maj, make_tone_mask(0, 4, 7, 9)},
     {"7", "7", Quality::maj, make_tone_mask(0, 4, 7, 10)},
     {"maj7", "maj7", Quality::maj, make_tone_mask(0, 4, 7, 11)},
     {"min6", "m6", Quality::min, make_tone_mask(0, 3, 7, 9)},
     {"min7", "m7", Quality::min, make_tone_mask(0, 3, 7, 10)},
     {"hdim7", "m7b5", Quality::dim, make_tone_mask(0, 3, 6, 10)},
     {"dim", "dim", Quality::dim, make_tone_mask(0, 3, 6)},
     {"aug", "aug", Quality::aug, make_tone_mask(0, 4, 8)}}};

/// The intervals of 0 to 11 semitones in Harte notation.
constexpr std::array<std::string_view, 12> degree_names{"1",  "b2", "2",  "b3", "3",  "4",
                                                        "b5", "5",  "b6", "6",  "b7", "7"};

/// Returns the ascending interval between two pitch classes, 0 to 11 semitones.
constexpr std::size_t get_interval(std::size_t from, std::size_t to) { return (to + 12 - from) % 12; }

struct Chord {
  std::size_t root = 0;
  Quality quality = Quality::maj;
  std::size_t bass = 0;  ///< Semitones above the root.

  [[nodiscard]] const QualityDefinition& get_definition() const {
    return qualities[static_cast<std::size_t>(quality)];
  }
  [[nodiscard]] bool contains(std::size_t pitch_class) const {
    return (get_definition().tones >> get_interval(root, pitch_class) & 1U) != 0;
  }
  bool operator==(const Chord&) const = default;
};

struct TimedChord {
  Seconds start;
  Seconds end;
  std::optional<Chord> chord;  ///< Empty for silence, noise or drums.
};

struct ChordSheet {
  std::vector<TimedChord> chords{};  ///< Contiguous from time 0. Adjacent chords differ.
  std::optional<Key> key{};          ///< Empty if there is no chord.
  std::optional<double> tuning{};    ///< Semitones above A = 440 Hz. Set only for audio input.
  bool silent = false;
};

/// Returns a name such as "F# minor".
std::string format_key(Key key);

/// Returns a label such as "A:min7", "Bb:maj/3" or "N". `key` selects sharps or flats.
std::string format_harte_label(const std::optional<Chord>& chord, Key key);

/// Returns a lead-sheet symbol such as "Am7", "Bb/D" or "N.C.".
std::string format_chord_symbol(const std::optional<Chord>& chord, Key key);

/// Returns how well `chord` fits `key`, from 0 (unrelated) to 1 (the tonic chord).
float get_key_affinity(const Chord& chord, Key key);

/// Returns the key with the highest duration-weighted affinity, or nullopt if there is no chord.
std::optional<Key> estimate_key(std::span<const TimedChord> chords);

}  // namespace genrekit::audio
