#include <gtest/gtest.h>

#include <map>
#include <mutex>

#include "midi/patterns/discovery.hpp"
#include "midi/patterns/reference.hpp"

namespace genrekit::midi::patterns {
namespace {

constexpr SiaSettings unfiltered{.min_length = 1, .max_length = SIZE_MAX};

PointSet make_example_set() {
  return {
      {Point::at(1, 1), Point::at(1, 3), Point::at(2, 1), Point::at(2, 2), Point::at(2, 3), Point::at(3, 2)},
      SoundType::pitched,
      common_resolution};
}

using ByShift = std::map<Point, Points>;

ByShift collect_sia_patterns(const PointSet& set, const SiaSettings& settings) {
  ByShift found;
  std::mutex mutex;
  patterns::run_sia(set, settings, [&](Point shift, std::span<const Point> pattern) {
    const std::scoped_lock lock(mutex);
    EXPECT_TRUE(found.try_emplace(shift, pattern.begin(), pattern.end()).second);
  });
  return found;
}

/// Returns dense and sparse sets, including extreme pitches, one pitch, one chord and the maximum times.
std::vector<PointSet> make_random_sets() {
  std::vector<PointSet> sets;
  Random random(1);
  for (const SoundType sound : {SoundType::pitched, SoundType::drums}) {
    for (reference::RandomPointSettings point_settings :
         std::initializer_list<reference::RandomPointSettings>{
             {.points = 0, .times = 1, .pitches = 1},
             {.points = 1, .times = 1, .pitches = 1},
             {.points = 40, .times = 1, .pitches = 128},
             {.points = 60, .times = 90, .pitches = 1},
             {.points = 70, .times = 60, .pitches = 2, .time_step = 3},
             {.points = 150, .times = 2, .pitches = 128},
             {.points = 120, .times = 70, .pitches = 6},
             {.points = 100, .times = 50, .pitches = 5, .time_step = 37},
             {.points = 50, .times = 30, .pitches = 4, .time_step = Point::max_time / 29}}) {
      point_settings.sound = sound;
      sets.push_back(reference::make_random_points(point_settings, random));
    }
  }
  return sets;
}

void expect_p2_agrees(const PointSet& set, const P2Settings& settings, std::size_t check_stride) {
  const auto queries = make_queries(set, settings);
  const auto counts = count_matches(set, queries, settings.similarity);
  const std::size_t min_matches = get_min_match_count(settings.length, settings.similarity);
  for (std::size_t i = 0; i < queries.size(); i += check_stride) {
    const auto expected = reference::run_p2(set, queries[i], min_matches);
    ASSERT_EQ(counts[i], expected.size()) << "query " << i << " of length " << settings.length;
    ASSERT_EQ(find_matches(set, queries[i], min_matches), expected);
  }
}

TEST(Sia, FindsTheNinePatternsOfTheTextbookExample) {
  EXPECT_EQ(collect_sia_patterns(make_example_set(), unfiltered).size(), 9);
  const ByShift largest{{Point::at(1, 0), {Point::at(1, 1), Point::at(1, 3), Point::at(2, 2)}}};
  EXPECT_EQ(collect_sia_patterns(make_example_set(), {.min_length = 3}), largest);
  EXPECT_EQ(collect_sia_patterns(make_example_set(), {.compactness = 0.6}), largest);
  EXPECT_TRUE(collect_sia_patterns(make_example_set(), {.compactness = 0.601}).empty());
}

TEST(Sia, DensityIsOnsetsOverCommonTicksWithBothEndsCounted) {
  Points points;
  for (const int start : {0, 1000}) {
    for (const Point note : {Point::at(0, 60), Point::at(0, 64), Point::at(7, 71), Point::at(23, 50)})
      points.push_back(note + Point::at(start, 0));
  }
  const PointSet set(points, SoundType::pitched, Ticks(12));
  EXPECT_EQ(collect_sia_patterns(set, {.density = 3.0 / 12}).size(), 1);
  EXPECT_TRUE(collect_sia_patterns(set, {.density = 0.251}).empty());
}

TEST(Sia, MatchesReferenceImplementation) {
  std::size_t accepted_count = 0;
  for (const PointSet& set : make_random_sets()) {
    for (const SiaSettings& settings : {unfiltered, SiaSettings{.compactness = 0.4, .density = 0.25},
                                        SiaSettings{.max_length = 6, .compactness = 0.2, .density = 0.05}}) {
      ByShift expected;
      reference::run_sia(set, [&](Point shift, std::span<const Point> pattern) {
        if (reference::satisfies_settings(pattern, set, settings))
          expected[shift].assign(pattern.begin(), pattern.end());
      });
      ASSERT_EQ(collect_sia_patterns(set, settings), expected);
      accepted_count += settings.density > 0 ? expected.size() : 0;
    }
  }
  EXPECT_GT(accepted_count, 100);
}

TEST(Sia, PatternSizesSumToThePairsAlsoAcrossTasks) {
  Random random(2);
  const PointSet set = reference::make_random_points({.points = 2100, .times = 700, .pitches = 12}, random);
  std::size_t total = 0;
  for (const auto& [shift, pattern] : collect_sia_patterns(set, unfiltered)) total += pattern.size();
  EXPECT_EQ(total, 2100 * 2099 / 2);
}

TEST(P2, StartsQueryAtEveryOffset) {
  const PointSet set = make_example_set();
  const auto queries = make_queries(set, {.length = 3, .offset = 2});
  ASSERT_EQ(queries.size(), 2);
  EXPECT_EQ(queries[1].front(), Point::at(2, 1));
  EXPECT_EQ(queries[1].back(), Point::at(2, 3));
}

TEST(P2, MinMatchCountRoundsUp) {
  EXPECT_EQ(get_min_match_count(5, 0.5), 3);
  EXPECT_EQ(get_min_match_count(4, 0.9), 4);
  EXPECT_EQ(get_min_match_count(25, 0.28), 7);  // The floating-point product is slightly above 7.
  EXPECT_EQ(get_min_match_count(5, 0), 1);
}

TEST(P2, AgreesWithTheSweep) {
  for (const PointSet& set : make_random_sets()) {
    for (const Preset& preset : get_presets()) {
      if (const auto* settings = std::get_if<P2Settings>(&preset.algorithm))
        expect_p2_agrees(set, *settings, 9);
    }
    expect_p2_agrees(set, {.length = max_query_length, .offset = 30, .similarity = 0.3}, 2);
    expect_p2_agrees(set, {.length = max_query_length, .offset = 30, .similarity = 0}, 5);
  }
}

TEST(P2, AgreesWithTheSweepAcrossWindowsBatchesAndTasks) {
  Random random(3);
  const PointSet set =
      reference::make_random_points({.points = 4400, .times = 60'000, .pitches = 128}, random);
  expect_p2_agrees(set, {.length = 16, .offset = 1, .similarity = 0.12}, 1050);
}

TEST(PatternKey, MatchesPaperExample) {
  const Points points{Point::at(100, 60), Point::at(645, 63), Point::at(782, 70), Point::at(918, 72)};
  EXPECT_EQ(format_pattern_key(
                make_pattern_key(points, {points, SoundType::pitched, Ticks(480)}, common_resolution)),
            "(0|0)(6|3)(8|10)(10|12)");
  EXPECT_EQ(
      format_pattern_key(make_pattern_key(points, {points, SoundType::drums, Ticks(480)}, common_resolution)),
      "drums (0|60)(6|63)(8|70)(10|72)");
}

TEST(PatternKey, RoundTripsThroughTokenUnlessHashed) {
  Random random(4);
  std::map<std::uint64_t, PatternKey> seen;
  std::size_t hashed = 0;
  for (std::size_t trial = 0; trial < 2000; ++trial) {
    const PointSet set =
        reference::make_random_points({.points = 3 + random.uniform_index(8),
                                       .times = std::size_t{4} << random.uniform_index(8),
                                       .pitches = trial % 3 == 0 ? 3U : 128U,
                                       .sound = trial % 2 == 0 ? SoundType::pitched : SoundType::drums},
                                      random);
    const PatternKey key = make_pattern_key(set.points(), set, common_resolution);
    ASSERT_EQ(seen.try_emplace(encode_token(key), key).first->second, key);
    ASSERT_EQ(decode_token(encode_token(key)).value_or(key), key);
    hashed += decode_token(encode_token(key)) ? 0 : 1;
    decode_token(random.next());  // Arbitrary tokens must decode safely; checked by the sanitizers.
  }
  EXPECT_GT(hashed, 100);
  EXPECT_LT(hashed, 1900);
}

TEST(PatternKey, StoredTokenValuesAreStable) {
  PatternKey key{SoundType::pitched, {Point::at(0, 0), Point::at(6, 3), Point::at(8, 10), Point::at(10, 12)}};
  EXPECT_EQ(encode_token(key), 0xa996711f728cb928ULL);
  key.notes.insert(key.notes.end(), {Point::at(100, -40), Point::at(200, 40), Point::at(300, 0)});
  EXPECT_EQ(encode_token(key), 0xa6ee3bfcb57d4f00ULL);
}

}  // namespace
}  // namespace genrekit::midi::patterns
