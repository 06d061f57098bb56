#include "learn/clustering/linkage.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/classifiers/distances.hpp"
#include "learn/clustering/agglomerate.hpp"

namespace genrekit::learn {
namespace {

void check_row_count(std::size_t rows) {
  if (rows == 0) throw Error("clustering requires at least 1 row, not 0");
  if (rows > max_clustered_rows)
    throw Error("clustering accepts at most {} rows, not {}", max_clustered_rows, rows);
}

}  // namespace

Linkage parse_linkage(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"ward",     "single",   "complete", "average",
                                                  "weighted", "centroid", "median"};
  if (const auto* found = std::ranges::find(names, name); found != names.end())
    return static_cast<Linkage>(found - names.begin());
  throw UsageError("there is no linkage '{}'; choose from {}", name,
                   join({names.begin(), names.end()}, ", "));
}

Dendrogram cluster_rows(const Rows& rows, Linkage linkage) {
  constexpr std::size_t max_centroid_columns = 128;
  check_row_count(rows.size());
  const auto* vector = std::get_if<Vector>(rows.front().get());
  if (linkage == Linkage::ward && vector != nullptr && vector->size() <= max_centroid_columns) {
    return cluster_by_centroids(stack_rows(rows));
  }
  return cluster_rows(PairwiseDistances(rows).compute_all_pairs(), linkage);
}

Dendrogram cluster_rows(Matrix distances, Linkage linkage) {
  assert(distances.rows() == distances.columns());
  check_row_count(distances.rows());
  return cluster_by_matrix(std::move(distances), linkage);
}

}  // namespace genrekit::learn
