#pragma once

// Identifies a pattern across pieces, independently of transposition, tempo and file resolution.

#include <optional>
#include <string>

#include "midi/patterns/points.hpp"

namespace genrekit::midi::patterns {

/// Ticks per quarter in Ferraro and Lemström's keys.
constexpr Ticks common_resolution{6};

struct PatternKey {
  SoundType sound = SoundType::pitched;
  std::vector<Point> notes;  ///< Relative to the first note, except that drum pitches are absolute.
  bool operator==(const PatternKey&) const = default;
};

/// Converts a non-negative time from `grid` to `resolution` ticks per quarter, rounding down.
constexpr std::int32_t quantize_down(std::int32_t time, Ticks grid, Ticks resolution) {
  return static_cast<std::int32_t>(time * resolution.value / grid.value);
}

/// `pattern` consists of points of `set`. `resolution` is at most that of the set's grid.
PatternKey make_pattern_key(std::span<const Point> pattern, const PointSet& set, Ticks resolution);

/// "(0|0)(6|3)(8|10)", or "drums (0|36)(3|42)(6|38)".
std::string format_pattern_key(const PatternKey& key);

/// Encodes the key in 64 bits. Most keys of up to six notes are encoded losslessly; the others are hashed.
/// Models store tokens, so this encoding must not change.
std::uint64_t encode_token(const PatternKey& key);

/// Decodes a token. Returns nullopt if the key was hashed.
std::optional<PatternKey> decode_token(std::uint64_t token);

}  // namespace genrekit::midi::patterns
