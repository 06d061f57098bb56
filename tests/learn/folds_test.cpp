#include "learn/folds.hpp"

#include <algorithm>

#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

const Labels labels = make_separable_training(FeatureType::vector, 60, 1, 3).labels;

TEST(Folds, AreStratifiedAndTestEachRowOnce) {
  Indices test_counts(60);
  for (const Split& split : make_grouped_folds(labels, make_index_range(60), 5, 1)) {
    EXPECT_EQ(labels.select_rows(split.test).count_class_sizes(), Indices(3, 4));
    EXPECT_EQ(split.train.size(), 48U);
    for (const std::size_t row : split.test) ++test_counts[row];
  }
  EXPECT_EQ(test_counts, Indices(60, 1));
}

TEST(Folds, KeepEachGroupInOneFold) {
  Indices groups = make_index_range(60);
  for (std::size_t& group : groups) group %= 7;
  const Indices folds = assign_folds(labels, groups, {1, 1, 1}, 1);
  for (std::size_t row = 0; row < 60; ++row) EXPECT_EQ(folds[row], folds[row % 7]);
  EXPECT_EQ(make_splits(folds).size(), 3U);
  EXPECT_TRUE(make_grouped_folds(labels, Indices(60, 0), 5, 1).empty());
}

TEST(Folds, RespectFractionsAndSeed) {
  const auto folds = [](std::uint64_t seed) {
    return assign_folds(labels, make_index_range(60), {0.7, 0.3}, seed);
  };
  EXPECT_EQ(std::ranges::count(folds(1), 1U), 18);
  EXPECT_EQ(folds(1), folds(1));
  EXPECT_NE(folds(1), folds(2));
}

TEST(Folds, SmallFoldReceivesNoLargeGroup) {
  Indices groups = make_index_range(100);
  for (std::size_t row = 0; row < 70; ++row) groups[row] = row / 35;
  const Indices folds = assign_folds(Labels::make_single_label(1, Indices(100)), groups, {0.9, 0.1}, 1);
  EXPECT_EQ(make_splits(folds).at(1).test.size(), 10U);
}

}  // namespace
}  // namespace genrekit::learn
