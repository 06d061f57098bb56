#pragma once

// Finds the occurrences of one pattern. To count those of many short patterns, p2.hpp is faster.

#include "midi/patterns/points.hpp"

namespace genrekit::midi::patterns {

struct Match {
  Point shift;
  std::size_t matched_count = 0;  ///< Number of matched pattern notes.
  bool operator==(const Match&) const = default;
};

/// Returns the minimum number of notes, at least 1, that is the fraction `similarity` of `size`.
std::size_t get_min_match_count(std::size_t size, double similarity);

/// Returns, in ascending order, every translation that matches at least `min_matches` notes of `pattern`.
std::vector<Match> find_matches(const PointSet& set, std::span<const Point> pattern, std::size_t min_matches);

}  // namespace genrekit::midi::patterns
