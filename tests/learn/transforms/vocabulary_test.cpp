#include "learn/transforms/vocabulary.hpp"

#include <algorithm>
#include <map>

#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

/// Returns rows with small keys, uniformly distributed 64-bit keys, and keys near the maximum.
Rows make_random_tokens(std::size_t rows, Random& random) {
  Rows result;
  while (result.size() < rows) {
    std::vector<std::uint64_t> keys{UINT64_MAX - random.uniform_index(50)};
    for (std::size_t remaining = random.uniform_index(200); remaining > 0; --remaining) {
      keys.push_back(remaining % 2 == 0 ? random.uniform_index(3000)
                                        : Random(random.uniform_index(3000)).next());
    }
    result.push_back(make_row(count_tokens(keys)));
  }
  return result;
}

TEST(Vocabulary, MatchesMapReference) {
  Random random(1);
  const Rows rows = make_random_tokens(80, random);
  std::map<std::uint64_t, std::size_t> document_frequencies;
  for (const Row& row : rows) {
    for (const std::uint64_t key : std::get<Tokens>(*row).keys) ++document_frequencies[key];
  }
  for (const std::size_t min_rows : {1, 3, 100}) {
    std::map<std::uint64_t, std::size_t> column_indices;
    for (const auto& [key, count] : document_frequencies) {
      if (count >= min_rows) column_indices.emplace(key, column_indices.size());
    }
    const FittedTransform fitted = make_vocabulary({min_rows}).fit(make_training_set(rows, {}));
    EXPECT_EQ(fitted->get_output_columns({}).size(), column_indices.size());
    for (const Row& query : make_random_tokens(10, random)) {
      const auto& [keys, counts] = std::get<Tokens>(*query);
      Tokens expected;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if (!column_indices.contains(keys[i])) continue;
        expected.keys.push_back(column_indices[keys[i]]);
        expected.counts.push_back(counts[i]);
      }
      EXPECT_TRUE(std::get<Tokens>(*fitted->apply({query}).front()) == expected);
    }
  }
}

TEST(Vocabulary, NamesColumnsByTheirKeys) {
  EXPECT_EQ(make_vocabulary()
                .fit(make_training_set({make_row(count_tokens({255, 1}))}, {}))
                ->get_output_columns({}),
            (std::vector<std::string>{"0000000000000001", "00000000000000ff"}));
}

}  // namespace
}  // namespace genrekit::learn
