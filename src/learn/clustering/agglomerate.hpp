#pragma once

// The generic agglomeration loop, and the two cluster representations that it runs on.

#include <algorithm>
#include <optional>

#include "learn/clustering/linkage.hpp"

namespace genrekit::learn {

/// Two clusters, indexed as in Merge, and their distance.
struct MergeCandidate {
  float distance;
  std::size_t cluster;
  std::size_t neighbor;
};

/// The active clusters during agglomeration.
class ClusterSet {
 public:
  virtual ~ClusterSet() = default;

  /// Returns a cluster at least as near as every older cluster, or nullopt if there is no candidate.
  [[nodiscard]] virtual std::optional<MergeCandidate> find_nearest(std::size_t cluster) const = 0;

  /// Replaces the pair with their union, which gets the index `merged`, and returns the merge height.
  virtual double merge(const MergeCandidate& pair, std::size_t merged) = 0;
};

Dendrogram agglomerate(ClusterSet& clusters, std::size_t leaf_count);

/// Returns the first index of the minimum. Most blocks have no new minimum and are scanned branch-free.
template <class Value>
std::size_t argmin_blockwise(std::size_t count, Value value) {
  constexpr std::size_t block = 32;
  float minimum = value(0);
  std::size_t position = 0;
  for (std::size_t first = 0; first < count; first += block) {
    const std::size_t last = std::min(first + block, count);
    int has_smaller = 0;
    for (std::size_t i = first; i < last; ++i) has_smaller |= static_cast<int>(value(i) < minimum);
    for (std::size_t i = first; has_smaller != 0 && i < last; ++i) {
      if (value(i) < minimum) minimum = value(position = i);
    }
  }
  return position;
}

/// Clusters with any linkage, by Lance-Williams updates of a distance matrix.
Dendrogram cluster_by_matrix(Matrix distances, Linkage linkage);

/// Computes Ward linkage from centroids, without a distance matrix. Faster for rows with few columns.
Dendrogram cluster_by_centroids(const Matrix& rows);

}  // namespace genrekit::learn
