#include "learn/shapley.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace genrekit::learn {

std::vector<double> estimate_shapley_values(std::size_t change_count,
                                            const PermutationScorer& score_permutation,
                                            std::size_t pair_count, std::uint64_t seed) {
  std::vector<Indices> orders(2 * pair_count, make_index_range(change_count));
  std::vector<std::vector<double>> scores(orders.size());
  parallel_for(orders.size(), [&](std::size_t i) {
    Random(seed, i / 2).shuffle(orders[i]);
    if (i % 2 == 1) std::ranges::reverse(orders[i]);
    scores[i] = score_permutation(orders[i]);
  });
  std::vector<double> values(change_count);
  for (std::size_t i = 0; i < orders.size(); ++i) {
    for (std::size_t step = 0; step < change_count; ++step)
      values[orders[i][step]] += (scores[i][step + 1] - scores[i][step]) / static_cast<double>(orders.size());
  }
  return values;
}

}  // namespace genrekit::learn
