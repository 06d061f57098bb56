#include "learn/umap.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace genrekit::learn {
namespace {

constexpr std::size_t cluster_count = 6;

/// Row i belongs to cluster i % 6. The first two columns, which initialize the embedding, are noise.
Rows make_clusters(std::size_t count) {
  Random random(1);
  Rows rows;
  for (std::size_t i = 0; i < count; ++i) {
    Vector row(2 + cluster_count);
    for (float& value : row) value = static_cast<float>(random.normal());
    row[2 + i % cluster_count] += 10;
    rows.push_back(make_row(row));
  }
  return rows;
}

std::size_t find_nearest_point(const Matrix& points, std::size_t row) {
  const auto distance = [&](std::size_t other) {
    return other == row ? INFINITY
                        : std::hypot(points(row, 0) - points(other, 0), points(row, 1) - points(other, 1));
  };
  std::size_t nearest = 0;
  for (std::size_t other = 1; other < points.rows(); ++other) {
    if (distance(other) < distance(nearest)) nearest = other;
  }
  return nearest;
}

TEST(Umap, PreservesClustersWithAndWithoutLandmarks) {
  for (const std::size_t count : {300, 5000}) {
    const Matrix points = compute_umap(make_clusters(count), 0);
    std::size_t preserved_count = 0;
    for (std::size_t i = 0; i < 100; ++i) {
      const std::size_t row = i * count / 100;
      preserved_count += find_nearest_point(points, row) % cluster_count == row % cluster_count ? 1 : 0;
    }
    EXPECT_GE(preserved_count, 95) << count;
  }
}

TEST(Umap, IsIndependentOfThreadCount) {
  const Rows rows = make_clusters(4600);
  Matrix single_threaded;
  run_with_threads(1, [&] { single_threaded = compute_umap(rows, 3); });
  run_with_threads(3, [&] { EXPECT_TRUE(compute_umap(rows, 3) == single_threaded); });
}

TEST(Umap, DegenerateInputStaysInUnitSquare) {
  for (const std::size_t count : {0, 1, 2, 3, 40}) {
    const Matrix points = compute_umap(Rows(count, make_row(Vector{1})), 0);
    EXPECT_EQ(points.rows(), count);
    for (const float value : points.values()) EXPECT_TRUE(value >= 0 && value <= 1) << count;
  }
}

}  // namespace
}  // namespace genrekit::learn
