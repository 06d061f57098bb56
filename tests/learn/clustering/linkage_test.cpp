#include "learn/clustering/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/parallel.hpp"
#include "learn/classifiers/distances.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

Matrix to_linkage_matrix(const Dendrogram& dendrogram) {
  Matrix table(0, 4);
  for (const auto& [left, right, height, size] : dendrogram.merges) {
    table.append_row(Vector{static_cast<float>(left), static_cast<float>(right), static_cast<float>(height),
                            static_cast<float>(size)});
  }
  return table;
}

/// Reference Ward linkage: repeatedly merges the pair with the smallest increase in the sum of squares.
Dendrogram compute_reference_ward(const Matrix& points) {
  struct Cluster {
    double x, y, size;
  };
  std::map<std::size_t, Cluster> active;
  for (std::size_t i = 0; i < points.rows(); ++i) active[i] = {points(i, 0), points(i, 1), 1};
  Dendrogram dendrogram;
  while (active.size() > 1) {
    Merge best{.height = HUGE_VAL};
    for (const auto& [left, a] : active) {
      for (const auto& [right, b] : active) {
        const double height =
            std::sqrt(2 * a.size * b.size / (a.size + b.size)) * std::hypot(a.x - b.x, a.y - b.y);
        if (left < right && height < best.height)
          best = {left, right, height, static_cast<std::size_t>(a.size + b.size)};
      }
    }
    const Cluster a = active.extract(best.left).mapped();
    const Cluster b = active.extract(best.right).mapped();
    const double size = a.size + b.size;
    active[points.rows() + dendrogram.merges.size()] = {(a.size * a.x + b.size * b.x) / size,
                                                        (a.size * a.y + b.size * b.y) / size, size};
    dendrogram.merges.push_back(best);
  }
  return dendrogram;
}

TEST(Linkage, EveryLinkageMatchesSciPy) {
  for (const char* name : {"ward", "single", "complete", "average", "weighted", "centroid", "median"}) {
    EXPECT_TRUE(is_near(to_linkage_matrix(cluster_rows(load_reference_queries(), parse_linkage(name))),
                        load_reference(name), 1e-4F))
        << name;
  }
}

TEST(Linkage, WardMatchesReferenceAtAnyThreadCount) {
  Random random(1);
  const Matrix points = make_normal_matrix(150, 2, random);
  std::vector<Matrix> tables;
  for (const std::size_t threads : {1, 2}) {
    run_with_threads(threads, [&] {
      tables.push_back(to_linkage_matrix(cluster_rows(unstack_rows(points), Linkage::ward)));
    });
  }
  EXPECT_TRUE(is_near(tables[0], to_linkage_matrix(compute_reference_ward(points)), 1e-4F));
  EXPECT_EQ(tables[0], tables[1]);
  EXPECT_TRUE(is_near(to_linkage_matrix(cluster_rows(
                          PairwiseDistances(unstack_rows(points)).compute_all_pairs(), Linkage::ward)),
                      tables[0], 1e-4F));
}

TEST(Linkage, CentroidAndMatrixWardAreEqual) {
  Random random(2);
  const Rows rows = unstack_rows(make_normal_matrix(1100, 5, random));
  const Dendrogram from_distances = cluster_rows(PairwiseDistances(rows).compute_all_pairs(), Linkage::ward);
  EXPECT_EQ(cluster_rows(rows, Linkage::ward).cut_tree(40), from_distances.cut_tree(40));
}

TEST(Linkage, AcceptsDistanceMatrix) {
  EXPECT_EQ(cluster_rows(Matrix(3, 3, {0, 5, 1, 5, 0, 2, 1, 2, 0}), Linkage::average).merges,
            (std::vector<Merge>{{0, 2, 1, 2}, {1, 3, 3.5, 3}}));
}

TEST(Linkage, HandlesSingleRowAndIdenticalRows) {
  EXPECT_EQ(cluster_rows(make_rows({{1}}), Linkage::ward).cut_tree(1), Indices{0});
  const Merge last = cluster_rows(Rows(200, make_row(Vector{1, 2})), Linkage::ward).merges.back();
  EXPECT_EQ(last.size, 200U);
  EXPECT_EQ(last.height, 0);
}

TEST(Linkage, RejectsInvalidInput) {
  EXPECT_THAT([&] { return cluster_rows(Rows(max_clustered_rows + 1, make_row(Vector{1})), Linkage::ward); },
              throws<Error>("at most 30000 rows, not 30001"));
  EXPECT_THAT([&] { return cluster_rows(Rows(), Linkage::ward); }, throws<Error>("at least 1 row, not 0"));
  EXPECT_THAT([&] { return cluster_rows(Rows{make_row(Tokens{})}, Linkage::ward); },
              throws<UsageError>("vector or Gaussian features, not tokens"));
  EXPECT_THAT([&] { return parse_linkage("nearest"); }, throws<UsageError>("no linkage 'nearest'"));
}

TEST(Dendrogram, LeafOrderAndCutMatchSciPy) {
  const Dendrogram dendrogram = cluster_rows(load_reference_queries(), Linkage::ward);
  EXPECT_EQ(dendrogram.get_leaf_order(), to_indices(load_reference("ward leaves").values()));
  const Indices actual = dendrogram.cut_tree(4);
  const Indices expected = to_indices(load_reference("ward cut").values());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) EXPECT_EQ(actual[i] == actual[j], expected[i] == expected[j]);
  }
  EXPECT_TRUE(std::ranges::is_sorted(select_items(actual, dendrogram.get_leaf_order())));
  EXPECT_THAT([&] { return dendrogram.cut_tree(13); }, throws<UsageError>("1 to 12 clusters, not 13"));
}

}  // namespace
}  // namespace genrekit::learn
