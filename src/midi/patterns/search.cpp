#include "midi/patterns/search.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace genrekit::midi::patterns {
namespace {

/// Moves the shifts that satisfy `predicate` to the front. Branchless, as the outcome is unpredictable.
template <class Predicate>
std::span<Point> filter_shifts(std::span<Point> shifts, Predicate predicate) {
  std::size_t kept = 0;
  for (const Point shift : shifts) {
    shifts[kept] = shift;
    kept += predicate(shift) ? 1 : 0;
  }
  return shifts.first(kept);
}

}  // namespace

std::size_t get_min_match_count(std::size_t size, double similarity) {
  constexpr double epsilon = 1e-9;
  return static_cast<std::size_t>(std::max(std::ceil(similarity * static_cast<double>(size) - epsilon), 1.0));
}

std::vector<Match> find_matches(const PointSet& set, std::span<const Point> pattern,
                                std::size_t min_matches) {
  assert(min_matches >= 1 && min_matches <= pattern.size());
  const std::size_t max_misses = pattern.size() - min_matches;
  std::vector<Match> matches;
  Points scratch(set.points().size());
  // Each match is found once, from its anchor: the first matched note of the pattern.
  for (std::size_t anchor = 0; anchor <= max_misses; ++anchor) {
    std::ranges::transform(set.points(), scratch.begin(),
                           [from = pattern[anchor]](Point to) { return to - from; });
    std::span<Point> shifts = scratch;
    if (set.sound() == SoundType::drums)
      shifts = filter_shifts(shifts, [](Point shift) { return shift.pitch() == 0; });
    if (anchor == max_misses) {
      // All later notes must match, and the last ones are the least likely to match by chance.
      for (const Point note : pattern.last(std::min<std::size_t>(min_matches - 1, 4)))
        shifts = filter_shifts(shifts, [&](Point shift) { return set.may_contain(note + shift); });
    }
    for (const Point shift : shifts) {
      const auto is_matched = [&](Point note) { return set.contains(note + shift); };
      std::size_t missed = anchor;
      for (std::size_t i = anchor + 1; i < pattern.size() && missed <= max_misses; ++i)
        missed += is_matched(pattern[i]) ? 0 : 1;
      if (missed <= max_misses && std::ranges::none_of(pattern.first(anchor), is_matched))
        matches.push_back({shift, pattern.size() - missed});
    }
  }
  std::ranges::sort(matches, {}, &Match::shift);
  return matches;
}

}  // namespace genrekit::midi::patterns
