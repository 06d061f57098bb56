// Translations are processed in narrow bands. The partners of a point within a band are a short run of the
// sorted points, so a cache-resident counting sort groups them and the list of all pairs is never stored.

#include "midi/patterns/sia.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"
#include "midi/patterns/key.hpp"

namespace genrekit::midi::patterns {
namespace {

using Members = std::span<const std::uint32_t>;

/// Filters patterns by size, compactness and density.
class PatternFilter {
 public:
  PatternFilter(const PointSet& set, const SiaSettings& settings)
      : set_(set), settings_(settings), onset_indices_(set.points().size()) {
    const auto [lowest, highest] = std::ranges::minmax(set.points(), {}, &Point::pitch);
    lowest_ = lowest.pitch();
    width_ = highest.pitch() - lowest_ + 2;
    prefix_counts_.resize(set.onsets().size() * width_);
    for (std::uint32_t onset = 0; onset + 1 < set.onsets().size(); ++onset) {
      const std::span row(&prefix_counts_[(onset + 1) * width_], width_);
      for (std::uint32_t i = set.onsets()[onset]; i < set.onsets()[onset + 1]; ++i) {
        onset_indices_[i] = onset;
        row[set.points()[i].pitch() - lowest_ + 1] = 1;
      }
      std::partial_sum(row.begin(), row.end(), row.begin());
      std::transform(row.begin(), row.end(), &prefix_counts_[onset * width_], row.begin(), std::plus());
    }
  }

  [[nodiscard]] bool accepts(Members members) const {
    if (members.size() < settings_.min_length || members.size() > settings_.max_length) return false;
    return (settings_.compactness <= 0 || is_compact(members)) &&
           (settings_.density <= 0 || is_dense(members));
  }

 private:
  [[nodiscard]] bool is_compact(Members members) const {
    // Early exit: a sample's bounding box is inside the full one, and usually has too many points already.
    constexpr std::size_t sample = 4;
    const auto size = static_cast<double>(members.size());
    const Members subset = members.first(std::min(sample, members.size()));
    return size / count_points_in_box(members, subset) >= settings_.compactness &&
           size / count_points_in_box(members, members) >= settings_.compactness;
  }

  [[nodiscard]] bool is_dense(Members members) const {
    std::int32_t latest = 0;
    double onsets = 1;
    for (const std::uint32_t member : members) {
      const std::int32_t time = get_common_time(members.front(), member);
      onsets += std::exchange(latest, time) != time ? 1 : 0;
    }
    return onsets / (latest + 1) >= settings_.density;
  }

  [[nodiscard]] std::int32_t get_common_time(std::uint32_t from, std::uint32_t to) const {
    return quantize_down((set_.points()[to] - set_.points()[from]).time(), set_.grid(), common_resolution);
  }

  /// Counts the points in the box that spans the times of `members` and the pitches of `subset`.
  [[nodiscard]] std::uint32_t count_points_in_box(Members members, Members subset) const {
    std::int32_t low = INT32_MAX;
    std::int32_t high = 0;
    for (const std::uint32_t member : subset) {
      const std::int32_t column = set_.points()[member].pitch() - lowest_;
      low = std::min(low, column);
      high = std::max(high, column + 1);
    }
    const std::uint32_t* before = &prefix_counts_[onset_indices_[members.front()] * width_];
    const std::uint32_t* after = &prefix_counts_[(onset_indices_[members.back()] + 1) * width_];
    return after[high] - after[low] - (before[high] - before[low]);
  }

  const PointSet& set_;
  SiaSettings settings_;
  std::vector<std::uint32_t> onset_indices_;
  std::int32_t lowest_;
  std::size_t width_;
  std::vector<std::uint32_t> prefix_counts_;  ///< Summed-area table over onsets and pitches.
};

/// The points mapped to one dimension, where a translation is a distance. Each drum has a separate range,
/// farther from the others than any translation.
struct LinearizedPoints {
  explicit LinearizedPoints(const PointSet& set) {
    for (const Point point : set.points())
      positions.push_back(point.code +
                          (set.sound() == SoundType::drums ? std::int64_t{point.pitch()} << 32U : 0));
    sorted = positions;
    std::ranges::sort(sorted);
    sorted.push_back(INT64_MAX);
  }

  std::vector<std::int64_t> positions;  ///< In the order of the points.
  std::vector<std::int64_t> sorted;     ///< Ends with a sentinel.
};

/// Returns the widest band that gives each point a few dozen partners. If ranges of that width contain c
/// points each, a band has at most 2 * sum(c^2) pairs.
std::int64_t choose_band_width(const PointSet& set) {
  const std::size_t partners = set.sound() == SoundType::drums ? 256 : 64;
  std::int32_t width = 512 * Point::tick;
  for (; width > Point::tick; width /= 2) {
    std::size_t squares = 0;
    std::size_t run = 0;
    for (std::size_t i = 1; i < set.points().size(); ++i) {
      run = set.points()[i].code / width == set.points()[i - 1].code / width ? run + 1 : 0;
      squares += 2 * run + 1;
    }
    if (squares <= partners * set.points().size()) break;
  }
  return width;
}

/// Groups the pairs of points by translation, one band at a time.
class BandSweep {
 public:
  BandSweep(const LinearizedPoints& line, std::int64_t first_shift, std::int64_t width)
      : line_(line), low_(first_shift), ends_(width), used_(width + 1) {
    for (const std::int64_t position : line.positions)
      next_.push_back(std::ranges::lower_bound(line.sorted, position + low_) - line.sorted.begin());
  }

  /// Calls `on_pattern` with each translation below `limit` and the points that it applies to.
  template <class OnPattern>
  void run(std::int64_t limit, OnPattern on_pattern) {
    while (low_ < limit) {
      const std::int64_t width = std::min<std::int64_t>(std::ssize(ends_), limit - low_);
      const Members used = count_groups(width);
      const std::int64_t next_shift = fill_groups(width, used);
      std::uint32_t start = 0;
      for (const std::uint32_t slot : used) {
        const std::uint32_t end = std::exchange(ends_[slot], 0);
        on_pattern(Point{static_cast<std::int32_t>(low_ + slot)}, Members(&members_[start], end - start));
        start = end;
      }
      low_ = next_shift;
      while (!next_.empty() && next_.back() + 1 == line_.sorted.size()) next_.pop_back();
    }
  }

 private:
  /// Stores the size of each group in `ends_`, and returns the non-empty slots.
  Members count_groups(std::int64_t width) {
    std::uint32_t* used = used_.data();
    for (std::size_t i = 0; i < next_.size(); ++i) {
      const std::int64_t base = line_.positions[i] + low_;
      for (const std::int64_t* partner = &line_.sorted[next_[i]]; *partner - base < width; ++partner) {
        *used = static_cast<std::uint32_t>(*partner - base);
        used += ends_[*partner - base]++ == 0 ? 1 : 0;
      }
    }
    return {used_.data(), used};
  }

  /// Fills the groups, and returns the smallest translation after the band, so that empty bands are skipped.
  std::int64_t fill_groups(std::int64_t width, Members used) {
    std::uint32_t total = 0;
    for (const std::uint32_t slot : used) total += std::exchange(ends_[slot], total);
    if (members_.size() < total) members_.resize(total);
    std::int64_t next_shift = INT64_MAX;
    for (std::uint32_t i = 0; i < next_.size(); ++i) {
      const std::int64_t base = line_.positions[i] + low_;
      const std::int64_t* partner = &line_.sorted[next_[i]];
      for (; *partner - base < width; ++partner) members_[ends_[*partner - base]++] = i;
      next_[i] = partner - line_.sorted.data();
      next_shift = std::min(next_shift, *partner - line_.positions[i]);
    }
    return next_shift;
  }

  const LinearizedPoints& line_;
  std::int64_t low_;                 ///< First translation of the band; slots are relative to it.
  std::vector<std::uint32_t> next_;  ///< Index of each point's next unprocessed partner.
  std::vector<std::uint32_t> ends_;  ///< End of each slot's group in `members_`; 0 between bands.
  std::vector<std::uint32_t> used_;
  std::vector<std::uint32_t> members_;
};

}  // namespace

void run_sia(const PointSet& set, const SiaSettings& settings, const PatternCallback& on_pattern) {
  const Points& points = set.points();
  if (points.size() < 2) return;
  const PatternFilter filter(set, settings);
  const LinearizedPoints line(set);
  const std::int64_t width = choose_band_width(set);
  const std::size_t max_shift = (points.back() - points.front()).code;

  constexpr std::size_t points_per_task = 2000;
  const std::size_t tasks = points.size() / points_per_task + 1;
  const auto first_shift = [&](std::size_t task) {
    return static_cast<std::int64_t>(1 + max_shift * task / tasks);
  };
  parallel_for(tasks, [&](std::size_t task) {
    Points pattern(points.size());
    BandSweep(line, first_shift(task), width).run(first_shift(task + 1), [&](Point shift, Members members) {
      if (!filter.accepts(members)) return;
      std::ranges::transform(members, pattern.begin(), [&](std::uint32_t member) { return points[member]; });
      on_pattern(shift, std::span(pattern).first(members.size()));
    });
  });
}

}  // namespace genrekit::midi::patterns
