#pragma once

// The SIA algorithm of Meredith, Lemström and Wiggins: finds the maximal translatable pattern of each
// translation vector.

#include <functional>

#include "midi/patterns/points.hpp"

namespace genrekit::midi::patterns {

struct SiaSettings {
  std::size_t min_length = 3;  ///< In notes.
  std::size_t max_length = 256;
  double compactness = 0;  ///< Minimum fraction of the points in its bounding box that a pattern contains.
  double density = 0;      ///< Minimum onsets per tick spanned, both ends included, at 6 ticks per quarter.
};

/// Receives a maximal translatable pattern, whose points are valid only during the call.
using PatternCallback = std::function<void(Point shift, std::span<const Point> pattern)>;

/// Calls `on_pattern` with each pattern that satisfies `settings`, in unspecified order and from multiple
/// threads. Time is quadratic and memory linear in the point count.
void run_sia(const PointSet& set, const SiaSettings& settings, const PatternCallback& on_pattern);

}  // namespace genrekit::midi::patterns
