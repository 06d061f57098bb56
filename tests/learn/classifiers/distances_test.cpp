#include "learn/classifiers/distances.hpp"

#include <algorithm>
#include <cmath>

#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

/// Returns KL(a || b) by Gauss-Jordan elimination, without the log-determinant, which cancels in the
/// symmetric sum.
double compute_directed_divergence(const Gaussian& a, const Gaussian& b) {
  const std::size_t size = a.mean.size();
  std::vector<std::vector<double>> system(size);
  for (std::size_t i = 0; i < size; ++i) {
    system[i].assign(b.covariance.row(i).begin(), b.covariance.row(i).end());
    for (std::size_t j = 0; j < size; ++j) {
      system[i].push_back(a.covariance(i, j) + (a.mean[i] - b.mean[i]) * (a.mean[j] - b.mean[j]));
    }
  }
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (std::size_t j = 0; j < 2 * size; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  double sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += system[i][size + i] / system[i][i] - 1;
  return sum / 2;
}

TEST(Distances, DivergenceMatchesDefinition) {
  Random random(1);
  Rows rows;
  while (rows.size() < 8) {
    Gaussian gaussian = make_random_gaussian(12, random);
    gaussian.mean[0] += 500;
    rows.push_back(make_row(gaussian));
  }
  Matrix expected(8, 8);
  for (std::size_t i = 0; i < 8; ++i) {
    for (std::size_t j = 0; j < 8; ++j) {
      const auto& a = std::get<Gaussian>(*rows[i]);
      const auto& b = std::get<Gaussian>(*rows[j]);
      expected(i, j) =
          static_cast<float>(compute_directed_divergence(a, b) + compute_directed_divergence(b, a));
    }
  }
  EXPECT_TRUE(is_near(PairwiseDistances(rows).compute_distances(rows), expected, 0.01F));
  EXPECT_TRUE(is_near(PairwiseDistances(rows).compute_all_pairs(), expected, 0.01F));
}

TEST(Distances, SingularGaussiansHaveFiniteDivergence) {
  const Rows rows{make_row(Gaussian{{1, 2}, Matrix(2, 2)}),
                  make_row(Gaussian{{0, 1}, Matrix(2, 2, {4, 4, 4, 4})}),
                  make_row(Gaussian{{0, 0}, Matrix(2, 2, {1, 0, 0, 1})})};
  const auto neighbors = PairwiseDistances(rows).find_nearest(rows, 5);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(neighbors[i].size(), 3U);
    EXPECT_EQ(neighbors[i].front().row, i);
    EXPECT_NEAR(neighbors[i].front().distance, 0, 0.1);
    EXPECT_TRUE(std::isfinite(neighbors[i].back().distance));
  }
}

TEST(Distances, EuclideanMatchesDefinitionForNearDuplicates) {
  Random random(2);
  Matrix rows = make_normal_matrix(150, 20, random);
  std::ranges::copy(rows.row(3), rows.row(140).begin());
  std::ranges::copy(rows.row(3), rows.row(141).begin());
  rows(141, 0) += 1e-4F;
  Matrix expected(150, 150);
  for (std::size_t i = 0; i < 150; ++i) {
    for (std::size_t j = 0; j < 150; ++j) {
      for (std::size_t k = 0; k < 20; ++k)
        expected(i, j) = std::hypot(expected(i, j), rows(i, k) - rows(j, k));
    }
  }
  const PairwiseDistances distances(unstack_rows(rows));
  const Matrix pairs = distances.compute_all_pairs();
  EXPECT_TRUE(is_near(pairs, expected, 1e-5F));
  EXPECT_EQ(pairs, transpose_matrix(pairs.view()));
  EXPECT_TRUE(is_near(distances.compute_distances(unstack_rows(rows)), expected, 1e-5F));
  const auto duplicates = distances.find_nearest(unstack_rows(rows), 3)[140];
  EXPECT_EQ((Indices{duplicates[0].row, duplicates[1].row, duplicates[2].row}), (Indices{3, 140, 141}));
}

}  // namespace
}  // namespace genrekit::learn
