#pragma once

#include "learn/training_set.hpp"

namespace genrekit::learn {

/// A row of SciPy's linkage matrix. With n rows, clusters 0 to n - 1 are the rows, and merge i creates n + i.
struct Merge {
  std::size_t left = 0;  ///< The lower of the two cluster indices.
  std::size_t right = 0;
  double height = 0;
  std::size_t size = 0;
  bool operator==(const Merge&) const = default;
};

struct Dendrogram {
  std::vector<Merge> merges;  ///< Heights ascend, except under centroid and median linkage.

  [[nodiscard]] std::size_t leaf_count() const { return merges.size() + 1; }

  /// Returns the rows from left to right, in an order without crossing branches.
  [[nodiscard]] Indices get_leaf_order() const;

  /// Returns each row's cluster in a flat clustering into `count` clusters, indexed from 0 in leaf order.
  /// Throws UsageError unless `count` is between 1 and the number of rows.
  [[nodiscard]] Indices cut_tree(std::size_t count) const;
};

}  // namespace genrekit::learn
