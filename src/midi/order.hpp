#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "midi/score.hpp"

namespace genrekit::midi {

/// Stable radix sort by `start`, which must not be negative. A comparison sort is slower than parsing.
template <class Event>
void sort_by_start(std::vector<Event>& events) {
  if (std::ranges::is_sorted(events, {}, &Event::start)) return;
  constexpr int max_digit_width = 11;
  std::uint64_t used_bits = 0;
  for (const Event& event : events) used_bits |= static_cast<std::uint64_t>(event.start.value);
  const int lowest_bit = std::countr_zero(used_bits);
  const int width = std::bit_width(used_bits) - lowest_bit;
  const int passes = (width + max_digit_width - 1) / max_digit_width;
  const int digit_width = (width + passes - 1) / passes;

  std::vector<Event> sorted(events.size());
  std::vector<std::uint32_t> offsets(std::size_t{1} << digit_width);
  for (int pass = 0; pass < passes; ++pass) {
    const auto digit = [shift = lowest_bit + pass * digit_width,
                        mask = offsets.size() - 1](const Event& event) {
      return static_cast<std::size_t>(event.start.value >> shift) & mask;
    };
    std::ranges::fill(offsets, 0);
    for (const Event& event : events) ++offsets[digit(event)];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::uint32_t{0});
    for (const Event& event : events) sorted[offsets[digit(event)]++] = event;
    events.swap(sorted);
  }
}

/// Sorts by start, then channel, pitch, length, velocity, program and track. Track order matters last.
void sort_notes(std::vector<Note>& notes);

}  // namespace genrekit::midi
