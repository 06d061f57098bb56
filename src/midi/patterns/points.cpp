#include "midi/patterns/points.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace genrekit::midi::patterns {

PointSet::PointSet(Points points, SoundType sound, Ticks grid)
    : points_(std::move(points)),
      sound_(sound),
      grid_(grid),
      slots_(std::bit_ceil(8 * points_.size() + 2), empty_slot),
      indices_(slots_.size()),
      hash_shift_(std::countl_zero(slots_.size() - 1)) {
  assert(std::ranges::adjacent_find(points_, std::greater_equal()) == points_.end());
  for (std::uint32_t i = 0; i < points_.size(); ++i) {
    if (i == 0 || points_[i].time() != points_[i - 1].time()) onsets_.push_back(i);
    const std::size_t slot = find_slot(points_[i]);
    slots_[slot] = points_[i];
    indices_[slot] = i;
  }
  onsets_.push_back(points_.size());
}

}  // namespace genrekit::midi::patterns
