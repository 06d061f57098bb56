#pragma once

// Notes as points in the plane of time and pitch.

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "core/units.hpp"

namespace genrekit::midi::patterns {

/// A note or a translation vector, packed into one integer so that addition, subtraction and comparison (by
/// time, then pitch) take one instruction.
struct Point {
  static constexpr std::int32_t tick = 256;  ///< Accommodates pitch shifts from -127 to 127.
  static constexpr std::int32_t max_time = (1 << 22) - 2;

  std::int32_t code = 0;

  static constexpr Point at(std::int32_t time, std::int32_t pitch) { return {time * tick + pitch}; }
  [[nodiscard]] constexpr std::int32_t time() const { return (code + tick / 2) >> 8; }
  [[nodiscard]] constexpr std::int32_t pitch() const { return code - time() * tick; }

  constexpr auto operator<=>(const Point&) const = default;
  constexpr Point operator+(Point shift) const { return {code + shift.code}; }
  constexpr Point operator-(Point other) const { return {code - other.code}; }
};

/// Ascending, without duplicates.
using Points = std::vector<Point>;

/// A drum's pitch identifies an instrument, so drums are translated in time only.
enum class SoundType : std::uint8_t { pitched, drums };

/// The points that are searched for patterns.
class PointSet {
 public:
  /// Times are in ticks at `grid` per quarter, from 0 to `Point::max_time`. Pitches are 0 to 127.
  PointSet(Points points, SoundType sound, Ticks grid);

  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] SoundType sound() const { return sound_; }
  [[nodiscard]] Ticks grid() const { return grid_; }

  /// The index of the first point of each distinct time, followed by the point count.
  [[nodiscard]] const std::vector<std::uint32_t>& onsets() const { return onsets_; }

  /// Returns the index of `point`, which must be in the set.
  [[nodiscard]] std::size_t find_index(Point point) const { return indices_[find_slot(point)]; }

  [[nodiscard]] bool contains(Point point) const { return slots_[find_slot(point)] != empty_slot; }

  /// Branchless membership filter: no false negatives, and few false positives.
  [[nodiscard]] bool may_contain(Point point) const { return slots_[hash_point(point)] != empty_slot; }

  /// Returns the translation that moves a pattern to time 0 and, except for drums, pitch 0.
  [[nodiscard]] Point get_origin_shift(std::span<const Point> pattern) const {
    return Point{} - (sound_ == SoundType::drums ? Point::at(pattern.front().time(), 0) : pattern.front());
  }

 private:
  static constexpr Point empty_slot{INT32_MIN};

  [[nodiscard]] std::size_t hash_point(Point point) const {
    return (static_cast<std::uint32_t>(point.code) * 0x9E3779B97F4A7C15ULL) >> hash_shift_;
  }

  [[nodiscard]] std::size_t find_slot(Point point) const {
    std::size_t slot = hash_point(point);
    while (slots_[slot] != point && slots_[slot] != empty_slot) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  Points points_;
  SoundType sound_;
  Ticks grid_;
  std::vector<std::uint32_t> onsets_;
  std::vector<Point> slots_;            ///< Open-addressing hash table of the points.
  std::vector<std::uint32_t> indices_;  ///< Index of the point in each slot.
  int hash_shift_;
};

}  // namespace genrekit::midi::patterns
