#include "learn/clustering/agglomerate.hpp"

#include <queue>

#include "core/parallel.hpp"

namespace genrekit::learn {

// Müllner's generic algorithm. Each cluster is queued with its last known nearest neighbor. That distance is
// a lower bound for every older cluster, so the head of the queue is the globally nearest pair, unless its
// neighbor has been merged; in that case the search is repeated.
Dendrogram agglomerate(ClusterSet& clusters, std::size_t leaf_count) {
  // Ties go to the newest cluster, whose neighbor is the least likely to be stale.
  const auto has_lower_priority = [](const MergeCandidate& a, const MergeCandidate& b) {
    return a.distance != b.distance ? a.distance > b.distance : a.cluster < b.cluster;
  };
  std::vector<MergeCandidate> leaf_candidates(leaf_count - 1);
  parallel_for(leaf_count - 1,
               [&](std::size_t i) { leaf_candidates[i] = clusters.find_nearest(i + 1).value(); });
  std::priority_queue queue(has_lower_priority, std::move(leaf_candidates));

  Dendrogram dendrogram;
  Indices sizes(leaf_count, 1);  // 0 once merged.
  while (dendrogram.leaf_count() < leaf_count) {
    const MergeCandidate next = queue.top();
    queue.pop();
    std::size_t current = next.cluster;
    if (sizes[current] == 0) continue;
    if (sizes[next.neighbor] > 0) {
      const auto [left, right] = std::minmax(next.cluster, next.neighbor);
      current = sizes.size();
      sizes.push_back(sizes[left] + sizes[right]);
      sizes[left] = sizes[right] = 0;
      dendrogram.merges.push_back({left, right, clusters.merge(next, current), sizes.back()});
    }
    if (const auto found = clusters.find_nearest(current)) queue.push(*found);
  }
  return dendrogram;
}

}  // namespace genrekit::learn
