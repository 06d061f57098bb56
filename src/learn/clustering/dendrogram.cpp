#include "learn/clustering/dendrogram.hpp"

#include "core/error.hpp"

namespace genrekit::learn {
namespace {

/// Returns, from left to right, the maximal clusters under `root` whose indices are below `bound`.
Indices find_clusters_below(const Dendrogram& dendrogram, std::size_t root, std::size_t bound) {
  Indices found;
  for (Indices pending{root}; !pending.empty();) {
    const std::size_t cluster = pending.back();
    pending.pop_back();
    if (cluster < bound) {
      found.push_back(cluster);
    } else {
      const Merge& merge = dendrogram.merges[cluster - dendrogram.leaf_count()];
      pending.push_back(merge.right);
      pending.push_back(merge.left);
    }
  }
  return found;
}

}  // namespace

Indices Dendrogram::get_leaf_order() const {
  return find_clusters_below(*this, 2 * merges.size(), leaf_count());
}

Indices Dendrogram::cut_tree(std::size_t count) const {
  if (count == 0 || count > leaf_count()) {
    throw UsageError("{} rows can be cut into 1 to {} clusters, not {}", leaf_count(), leaf_count(), count);
  }
  const Indices roots = find_clusters_below(*this, 2 * merges.size(), 2 * leaf_count() - count);
  Indices assignments(leaf_count());
  for (std::size_t index = 0; index < roots.size(); ++index) {
    for (const std::size_t row : find_clusters_below(*this, roots[index], leaf_count()))
      assignments[row] = index;
  }
  return assignments;
}

}  // namespace genrekit::learn
