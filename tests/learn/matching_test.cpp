#include "learn/matching.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>

#include "core/random.hpp"

namespace genrekit::learn {
namespace {

using Words = std::vector<std::uint32_t>;

Indices match_word_lists(const std::vector<Words>& items,
                         const std::function<bool(const MatchCandidate&)>& is_match) {
  return match_items({items.begin(), items.end()}, is_match);
}

TEST(Matching, MatchesAllPairsReference) {
  Random random(3);
  std::vector<Words> items(200, Words(6));
  for (Words& words : items) std::ranges::generate(words, [&] { return random.uniform_index(1500); });
  const auto accepts = [](std::size_t a, std::size_t b) { return (a + b) % 3 == 0; };

  Indices expected = make_index_range(items.size());
  for (std::size_t a = 0; a < items.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (!accepts(a, b) || std::ranges::find_first_of(items[a], items[b]) == items[a].end()) continue;
      const std::size_t kept = std::min(expected[a], expected[b]);
      const std::size_t merged = std::max(expected[a], expected[b]);
      std::ranges::replace(expected, merged, kept);
    }
  }
  EXPECT_NE(expected, make_index_range(items.size()));
  EXPECT_EQ(
      match_word_lists(items, [&](const MatchCandidate& pair) { return accepts(pair.first, pair.second); }),
      expected);
}

TEST(Matching, ReportsShiftOfSharedWord) {
  const auto has_shift_two = [](const MatchCandidate& pair) { return pair.shift == 2; };
  EXPECT_EQ(match_word_lists({{1, 2, 3, 4}, {}, {3, 4, 5}, {9, 1}}, has_shift_two), (Indices{0, 1, 0, 3}));
}

TEST(Matching, UniversalWordNeedsLinearComparisons) {
  const std::vector<Words> items(2000, Words(5, 7));
  std::atomic<std::size_t> comparisons = 0;
  EXPECT_EQ(match_word_lists(items, [&](const MatchCandidate&) { return ++comparisons > 0; }),
            Indices(items.size(), 0));
  EXPECT_LT(comparisons, 10 * items.size());
}

}  // namespace
}  // namespace genrekit::learn
