#include "app/similarity.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace genrekit::app {
namespace {

std::vector<double> compute_reference_distances(const Matrix& songs, std::size_t query) {
  std::vector<double> products(songs.rows());
  std::vector<double> squares(songs.rows());
  for (std::size_t j = 0; j < songs.columns(); ++j) {
    double mean = 0;
    double variance = 0;
    for (std::size_t i = 0; i < songs.rows(); ++i) mean += double{songs(i, j)} / songs.rows();
    for (std::size_t i = 0; i < songs.rows(); ++i) variance += std::pow(songs(i, j) - mean, 2) / songs.rows();
    const auto standardize = [&](std::size_t i) {
      return variance > 0 ? std::clamp((songs(i, j) - mean) / std::sqrt(variance), -4.0, 4.0) : 0;
    };
    for (std::size_t i = 0; i < songs.rows(); ++i) {
      products[i] += standardize(i) * standardize(query);
      squares[i] += standardize(i) * standardize(i);
    }
  }
  for (std::size_t i = 0; i < songs.rows(); ++i)
    products[i] = 1 - products[i] / std::sqrt(squares[i] * squares[query]);
  return products;
}

TEST(SongIndex, MatchesReferenceCosineDistances) {
  constexpr std::size_t query = 1100;
  Random random(1);
  Matrix songs(1500, 37);
  for (std::size_t i = 0; i < songs.rows(); ++i) {
    for (std::size_t j = 0; j < songs.columns(); ++j) songs(i, j) = j * (1000 + std::exp(random.normal()));
  }
  const std::vector<double> expected = compute_reference_distances(songs, query);
  std::vector<double> ascending = expected;
  std::ranges::sort(ascending);
  SongVectors vectors(songs.rows());
  for (std::size_t i = 0; i < songs.rows(); ++i) vectors.add(songs.row(i));
  const auto found = SongIndex(vectors).find_nearest(query, 50);
  ASSERT_EQ(found.size(), 50);
  for (std::size_t rank = 0; rank < found.size(); ++rank) {
    EXPECT_NEAR(found[rank].distance, expected[found[rank].row], 3e-3);
    EXPECT_NEAR(found[rank].distance, ascending[rank + 1], 3e-3);
  }
}

}  // namespace
}  // namespace genrekit::app
