#include "midi/patterns/bit_matrix.hpp"

#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "midi/patterns/bit_matrix.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::midi::patterns::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint64_t, BitMatrix::block_bits / 64>;

/// Small values of `misses` are compile-time constants, which keeps the accumulators in registers.
HWY_INLINE std::size_t count_matching_columns(const BitMatrix& rows, std::size_t words,
                                              const BitMatrix::ColumnQuery& query, std::size_t misses) {
  const Words d;
  auto total = hn::Zero(d);
  for (std::size_t offset = 0; offset < words; offset += hn::Lanes(d)) {
    auto mask = hn::LoadU(d, query.mask + offset);
    for (const std::uint32_t row : query.clear_rows)
      mask = hn::AndNot(hn::LoadU(d, rows.row(row) + offset), mask);
    hn::Vec<Words> within[BitMatrix::max_misses + 1];  // Entry i: columns with at most i misses.
    for (std::size_t i = 0; i <= misses; ++i) within[i] = mask;
    for (const std::uint32_t row : query.set_rows) {
      const auto hits = hn::LoadU(d, rows.row(row) + offset);
      for (std::size_t i = misses; i > 0; --i) within[i] = hn::Or(within[i - 1], hn::And(within[i], hits));
      within[0] = hn::And(within[0], hits);
    }
    total = hn::Add(total, hn::PopulationCount(within[misses]));
  }
  return hn::GetLane(hn::SumOfLanes(d, total));
}

template <std::size_t Misses = 0>
HWY_INLINE std::size_t count_unrolled(const BitMatrix& rows, std::size_t words,
                                      const BitMatrix::ColumnQuery& query) {
  if constexpr (Misses == 8) {
    return count_matching_columns(rows, words, query, query.misses);
  } else {
    return query.misses == Misses ? count_matching_columns(rows, words, query, Misses)
                                  : count_unrolled<Misses + 1>(rows, words, query);
  }
}

std::size_t count_columns(const BitMatrix& rows, std::size_t words, const BitMatrix::ColumnQuery& query) {
  return count_unrolled(rows, words, query);
}

}  // namespace genrekit::midi::patterns::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::midi::patterns {

HWY_EXPORT(count_columns);

std::size_t BitMatrix::count(const ColumnQuery& query) const {
  assert(query.misses <= max_misses);
  return HWY_DYNAMIC_DISPATCH(count_columns)(*this, words_, query);
}

}  // namespace genrekit::midi::patterns
#endif
