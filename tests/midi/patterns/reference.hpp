#pragma once

// Reference implementations of SIA and P2 that follow their papers, for the tests and the benchmark.

#include <algorithm>
#include <queue>
#include <set>

#include "core/random.hpp"
#include "midi/patterns/key.hpp"
#include "midi/patterns/search.hpp"
#include "midi/patterns/sia.hpp"

namespace genrekit::midi::patterns::reference {

inline bool is_allowed_shift(const PointSet& set, Point shift) {
  return set.sound() == SoundType::pitched || shift.pitch() == 0;
}

/// Sorts the difference vectors of all pairs of points. Each run of equal vectors is a pattern.
inline void run_sia(const PointSet& set, const PatternCallback& on_pattern) {
  const Points& points = set.points();
  std::vector<std::uint64_t> pairs;  // Vector in the high bits, start index in the low, for a fast sort.
  pairs.reserve(points.size() * points.size() / 2);
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = i + 1; j < points.size(); ++j) {
      const Point shift = points[j] - points[i];
      if (is_allowed_shift(set, shift)) pairs.push_back(static_cast<std::uint64_t>(shift.code) << 32U | i);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  Points pattern;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pattern.push_back(points[static_cast<std::uint32_t>(pairs[i])]);
    if (i + 1 < pairs.size() && pairs[i + 1] >> 32U == pairs[i] >> 32U) continue;
    on_pattern({static_cast<std::int32_t>(pairs[i] >> 32U)}, pattern);
    pattern.clear();
  }
}

inline double compute_compactness(std::span<const Point> pattern, const PointSet& set) {
  const auto pitches = std::ranges::minmax(pattern, {}, &Point::pitch);
  const auto inside = std::ranges::count_if(set.points(), [&](Point point) {
    return point.time() >= pattern.front().time() && point.time() <= pattern.back().time() &&
           point.pitch() >= pitches.min.pitch() && point.pitch() <= pitches.max.pitch();
  });
  return static_cast<double>(pattern.size()) / static_cast<double>(inside);
}

inline double compute_density(std::span<const Point> pattern, const PointSet& set) {
  std::set<std::int32_t> onsets;
  for (const Point note : make_pattern_key(pattern, set, common_resolution).notes) onsets.insert(note.time());
  return static_cast<double>(onsets.size()) / (*onsets.rbegin() + 1);
}

inline bool satisfies_settings(std::span<const Point> pattern, const PointSet& set,
                               const SiaSettings& settings) {
  return pattern.size() >= settings.min_length && pattern.size() <= settings.max_length &&
         compute_density(pattern, set) >= settings.density &&
         compute_compactness(pattern, set) >= settings.compactness;
}

/// Merges the sorted translations of each query note with a priority queue.
inline std::vector<Match> run_p2(const PointSet& set, std::span<const Point> query, std::size_t min_matches) {
  const Points& points = set.points();
  using Cursor = std::pair<std::int32_t, std::uint32_t>;  // A translation and its query note.
  std::priority_queue<Cursor, std::vector<Cursor>, std::greater<>> queue;
  std::vector<std::size_t> next_indices(query.size());
  const auto advance = [&](std::uint32_t note) {
    if (next_indices[note] < points.size())
      queue.emplace((points[next_indices[note]++] - query[note]).code, note);
  };
  for (std::uint32_t note = 0; note < query.size(); ++note) advance(note);
  std::vector<Match> matches;
  while (!queue.empty()) {
    Match match{{queue.top().first}};
    for (; !queue.empty() && queue.top().first == match.shift.code; ++match.matched_count) {
      const std::uint32_t note = queue.top().second;
      queue.pop();
      advance(note);
    }
    if (match.matched_count >= min_matches && is_allowed_shift(set, match.shift)) matches.push_back(match);
  }
  return matches;
}

struct RandomPointSettings {
  std::size_t points = 0;
  std::size_t times = 0;
  std::size_t pitches = 0;
  std::int32_t time_step = 1;
  SoundType sound = SoundType::pitched;
};

/// Returns distinct, uniformly drawn points, with pitches spaced evenly from 0 toward 127.
inline PointSet make_random_points(const RandomPointSettings& point_settings, Random& random) {
  std::set<Point> points;
  while (points.size() < point_settings.points) {
    const auto time =
        static_cast<std::int32_t>(random.uniform_index(point_settings.times)) * point_settings.time_step;
    const std::size_t pitch = random.uniform_index(point_settings.pitches) *
                              (127 / std::max<std::size_t>(point_settings.pitches - 1, 1));
    points.insert(Point::at(time, static_cast<std::int32_t>(pitch)));
  }
  return {{points.begin(), points.end()}, point_settings.sound, Ticks(12)};
}

}  // namespace genrekit::midi::patterns::reference
