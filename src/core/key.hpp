#pragma once

// Musical keys and intervals, shared by audio and MIDI analysis. Pitch class 0 is C.

#include <array>
#include <cstdint>
#include <string_view>

namespace genrekit {

enum class Mode : std::uint8_t { major, minor };

struct Key {
  std::size_t tonic = 0;  ///< A pitch class.
  Mode mode = Mode::major;

  /// Returns the semitones from the tonic up to `pitch`, modulo 12.
  [[nodiscard]] std::size_t get_degree(std::size_t pitch) const { return (pitch + 12 - tonic) % 12; }
  bool operator==(const Key&) const = default;
};

/// Names of the intervals of 0 to 11 semitones. They are part of stored column names.
constexpr std::array<std::string_view, 12> interval_names{
    "unison",  "minor_second", "major_second", "minor_third", "major_third",   "fourth",
    "tritone", "fifth",        "minor_sixth",  "major_sixth", "minor_seventh", "major_seventh"};

}  // namespace genrekit
