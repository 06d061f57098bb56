#pragma once

// The musical content of a MIDI file. Names, lyrics and other text events are discarded.

#include <cstdint>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace genrekit::midi {

constexpr std::size_t channels_per_port = 16;
constexpr std::size_t channel_count = 16 * channels_per_port;
constexpr std::uint16_t drum_channel = 9;  ///< "Channel 10", counted from 0.

struct Note {
  Ticks start{};
  Ticks length{};
  std::uint16_t track = 0;
  std::uint16_t channel = 0;  ///< Below `channel_count`: 16 x port + the channel on that port.
  std::uint8_t pitch = 0;     ///< For a drum, the key number of the instrument.
  std::uint8_t velocity = 0;  ///< 1 to 127.
  std::uint8_t program = 0;   ///< General MIDI, from 0. For a drum, the kit.
  bool drum = false;

  [[nodiscard]] Ticks end() const { return start + length; }
  bool operator==(const Note&) const = default;
};

/// Performance controllers by MIDI controller number. Pressure and bend are separate message types.
enum class Controller : std::uint16_t {
  modulation = 1,
  volume = 7,
  expression = 11,
  pedal = 64,
  portamento = 65,
  pressure = 128,
  bend = 129,
};

struct Control {
  Ticks start{};
  Controller controller{};  // NOLINT(bugprone-invalid-enum-default-initialization): every use sets it.
  std::uint16_t channel = 0;
  std::int32_t value = 0;  ///< 0 to 127; a bend is -8192 to 8191.
  bool operator==(const Control&) const = default;
};

struct Tempo {
  Ticks start{};
  Seconds elapsed{};  ///< The time in seconds at `start`.
  Seconds beat{0.5};
  bool operator==(const Tempo&) const = default;
};

struct TimeSignature {
  std::int32_t numerator = 4;
  std::int32_t denominator = 4;

  [[nodiscard]] Beats bar_length() const { return Beats(4.0 * numerator / denominator); }
  bool operator==(const TimeSignature&) const = default;
};

/// A meter change starts a new bar, even if the previous bar is incomplete.
struct Meter {
  Ticks start{};
  std::int64_t first_bar = 0;
  TimeSignature signature{};
  bool operator==(const Meter&) const = default;
};

struct BarPosition {
  std::int64_t bar = 0;  ///< From 0.
  Beats offset{};        ///< From the bar line.
};

struct Score {
  int format = 1;
  std::size_t track_count = 1;
  Ticks resolution{480};               ///< Ticks per quarter note.
  std::vector<Note> notes;             ///< In the order that `sort_notes` gives.
  std::vector<Control> controls;       ///< By start.
  std::vector<Tempo> tempos{Tempo{}};  ///< Sorted by start, the first at 0. Extend with `add_tempo`.
  std::vector<Meter> meters{Meter{}};  ///< Sorted by start, the first at 0. Extend with `add_meter`.
  std::vector<std::string> repairs;    ///< Descriptions of the repairs made by the reader.

  /// Changes must be added in time order. A later change at the same tick replaces the earlier one.
  void add_tempo(Ticks start, Seconds beat_duration);
  void add_meter(Ticks start, TimeSignature signature);

  [[nodiscard]] Beats to_beats(Ticks time) const {
    return Beats(static_cast<double>(time.value) / static_cast<double>(resolution.value));
  }
  [[nodiscard]] const Tempo& get_tempo_at(Ticks time) const;
  [[nodiscard]] const Meter& get_meter_at(Ticks time) const;
  [[nodiscard]] Seconds to_seconds(Ticks time) const;
  [[nodiscard]] BarPosition get_bar_position(Ticks time) const;

  /// Returns the time at which the last note ends.
  [[nodiscard]] Seconds compute_duration() const;

  bool operator==(const Score&) const = default;
};

/// Hashes every field of the score, so files that differ only in text events have the same hash.
std::uint64_t compute_content_hash(const Score& score);

/// Rounds a non-negative `time` to the nearest tick at `resolution` ticks per quarter; ties round up. Because
/// the input is in beats, the result does not depend on the file resolution.
constexpr Ticks quantize_time(Beats time, Ticks resolution) {
  const auto half_ticks = static_cast<std::int64_t>(time.value * 2 * static_cast<double>(resolution.value));
  return Ticks((half_ticks + 1) / 2);
}

/// Hashes only pitches and quantized onsets, so the hash is independent of file format and resolution.
std::uint64_t compute_canonical_hash(const Score& score);

}  // namespace genrekit::midi
