#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/random.hpp"
#include "learn/enrichment.hpp"
#include "learn/shapley.hpp"

namespace genrekit::learn {
namespace {

/// Returns a scorer in which each term contributes once all of its changes are applied.
PermutationScorer make_game(const std::vector<std::pair<Indices, double>>& terms) {
  return [terms](const Indices& order) {
    std::vector<double> scores;
    for (auto end = order.begin(); scores.size() <= order.size(); end += end == order.end() ? 0 : 1) {
      const auto is_applied = [&](std::size_t change) {
        return std::find(order.begin(), end, change) != end;
      };
      double& score = scores.emplace_back();
      for (const auto& [changes, payoff] : terms)
        score += std::ranges::all_of(changes, is_applied) ? payoff : 0;
    }
    return scores;
  };
}

TEST(Shapley, PairwiseInteractionsAreSplitEqually) {
  const auto values = estimate_shapley_values(4, make_game({{{0}, 3}, {{1, 2}, 2}, {{0, 2}, -1}}), 1, 7);
  EXPECT_EQ(values, (std::vector{2.5, 1.0, 0.5, 0.0}));
}

TEST(Shapley, HigherOrderEstimatesSumToTheTotal) {
  const auto values = estimate_shapley_values(5, make_game({{{0, 1, 2}, 3}}), 300, 1);
  EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0), 3, 1e-9);
  for (std::size_t i = 0; i < 5; ++i) EXPECT_NEAR(values[i], i < 3 ? 1 : 0, 0.15);
}

constexpr std::size_t row_count = 60;
constexpr std::size_t class_size = 20;

Labels make_three_classes() {
  Indices classes(row_count);
  for (std::size_t row = 0; row < row_count; ++row) classes[row] = row / class_size;
  return Labels::make_single_label(3, classes);
}

/// Returns rows over 300 tokens, of which the first `enriched_count` are enriched in one class.
Rows make_random_token_rows(std::uint64_t seed, std::uint64_t enriched_count) {
  Random random(seed);
  Rows rows;
  for (std::size_t row = 0; row < row_count; ++row) {
    std::vector<std::uint64_t> tokens;
    for (std::uint64_t token = 0; token < 300; ++token) {
      const bool is_enriched = token < enriched_count && token % 3 == row / class_size;
      if (random.uniform() < (is_enriched ? 0.6 : token % 2 == 0 ? 0.05 : 0.2)) tokens.push_back(token);
    }
    rows.push_back(make_row(count_tokens(tokens)));
  }
  return rows;
}

double compute_binomial(std::size_t total, std::size_t count) {
  return count == 0 ? 1 : count > total ? 0 : compute_binomial(total - 1, count - 1) * total / count;
}

TEST(Enrichment, MatchesReferenceFisherTestAndCorrection) {
  const Rows rows = make_random_token_rows(3, 30);
  std::map<std::uint64_t, std::array<std::size_t, 3>> hits;
  for (std::size_t row = 0; row < row_count; ++row) {
    for (const std::uint64_t token : std::get<Tokens>(*rows[row]).keys) ++hits[token][row / class_size];
  }
  std::vector<std::tuple<double, std::uint64_t, std::size_t>> tests;
  for (const auto& [token, counts] : hits) {
    const std::size_t token_rows = counts[0] + counts[1] + counts[2];
    for (std::size_t label = 0; label < 3 && token_rows >= 3; ++label) {
      double combinations = 0;
      for (std::size_t count = counts[label]; count <= token_rows; ++count)
        combinations += compute_binomial(class_size, count) *
                        compute_binomial(row_count - class_size, token_rows - count);
      tests.emplace_back(combinations / compute_binomial(row_count, token_rows), token, label);
    }
  }
  std::ranges::sort(tests);
  std::map<std::pair<std::uint64_t, std::size_t>, double> expected;
  double q = 1;
  for (std::size_t rank = tests.size(); rank > 0; --rank) {
    const auto [p, token, label] = tests[rank - 1];
    q = std::min(q, p * tests.size() / rank);
    if (q <= 0.05) expected[{token, label}] = q;
  }

  const std::vector<Enrichment> actual = find_enriched_tokens(rows, make_three_classes(), 0.05);
  EXPECT_GT(actual.size(), 10U);
  ASSERT_EQ(actual.size(), expected.size());
  EXPECT_TRUE(std::ranges::is_sorted(actual, {}, &Enrichment::log10_q));
  for (const Enrichment& enrichment : actual) {
    EXPECT_NEAR(enrichment.log10_q, std::log10(expected.at({enrichment.token, enrichment.label})), 1e-4);
    EXPECT_EQ(enrichment.row_count, hits[enrichment.token][enrichment.label]);
  }
}

TEST(Enrichment, ControlsFalseDiscoveriesOnNoise) {
  std::size_t false_discovery_runs = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed)
    false_discovery_runs +=
        find_enriched_tokens(make_random_token_rows(seed, 0), make_three_classes(), 0.05).empty() ? 0 : 1;
  EXPECT_LE(false_discovery_runs, 2U);
}

TEST(Enrichment, TokensOfOneGroupAreNotEnrichedInItsClass) {
  // Rows 0 to 9 are one group and alone have token 7. Token 8 is in every row of class 1.
  Rows rows(row_count, make_row(count_tokens({1})));
  std::fill_n(rows.begin(), 10, make_row(count_tokens({1, 7})));
  std::fill_n(rows.begin() + class_size, class_size, make_row(count_tokens({1, 8})));
  Indices groups = make_index_range(row_count);
  EXPECT_EQ(find_enriched_tokens(rows, make_three_classes(), 0.05, groups).size(), 2U);
  std::fill_n(groups.begin(), 10, 0);
  groups[class_size + 1] = class_size;
  const std::vector<Enrichment> actual = find_enriched_tokens(rows, make_three_classes(), 0.05, groups);
  ASSERT_EQ(actual.size(), 1U);
  EXPECT_EQ(actual[0].token, 8U);
  EXPECT_EQ(actual[0].row_count, class_size);
}

}  // namespace
}  // namespace genrekit::learn
