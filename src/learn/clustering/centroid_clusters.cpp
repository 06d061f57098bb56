
#include <cmath>

#include "core/parallel.hpp"
#include "learn/classifiers/packed_matrix.hpp"
#include "learn/clustering/agglomerate.hpp"
#include "learn/transforms/moments.hpp"

namespace genrekit::learn {
namespace {

/// Active clusters occupy the first slots, unordered after the first merge.
class CentroidClusters final : public ClusterSet {
 public:
  explicit CentroidClusters(const Matrix& rows)
      : centroids_(rows.rows(), rows.columns()),
        inverse_sizes_(rows.rows(), 1),
        clusters_(make_index_range(rows.rows())),
        slots_(clusters_) {
    for (std::size_t i = 0; i < rows.rows(); ++i) centroids_.set_row(i, rows.row(i));
  }

  [[nodiscard]] std::optional<MergeCandidate> find_nearest(std::size_t cluster) const override {
    constexpr std::size_t values_per_task = 1U << 17U;
    const std::size_t slot = slots_[cluster];
    const std::size_t search_count = clusters_.size() == centroids_.rows() ? slot : clusters_.size();
    const Vector centroid = centroids_.row(slot);
    const std::size_t slots_per_task =
        (values_per_task / (batch_size * (centroid.size() + 1)) + 1) * batch_size;
    std::vector<std::optional<MergeCandidate>> batch_candidates((search_count + batch_size - 1) / batch_size);
    parallel_ranges(search_count, slots_per_task, [&](std::size_t start, std::size_t count) {
      for (std::size_t first = start; first < start + count; first += batch_size) {
        batch_candidates[first / batch_size] =
            find_nearest_in_batch(first, std::min(batch_size, search_count - first), slot, centroid);
      }
    });
    std::erase(batch_candidates, std::nullopt);
    if (batch_candidates.empty()) return {};
    return std::ranges::min(batch_candidates, {}, [](const auto& found) { return found->distance; });
  }

  double merge(const MergeCandidate& pair, std::size_t merged) override {
    const auto [kept, freed] = std::minmax({slots_[pair.cluster], slots_[pair.neighbor]});
    const float fraction = inverse_sizes_[kept] / (inverse_sizes_[kept] + inverse_sizes_[freed]);
    Vector centroid = centroids_.row(kept);
    const Vector other = centroids_.row(freed);
    for (std::size_t k = 0; k < centroid.size(); ++k) centroid[k] += fraction * (other[k] - centroid[k]);
    const float size = std::round(1 / inverse_sizes_[kept]) + std::round(1 / inverse_sizes_[freed]);

    const std::size_t last = clusters_.size() - 1;
    slots_.push_back(kept);
    assign_slot(freed, clusters_[last], centroids_.row(last), inverse_sizes_[last]);
    assign_slot(kept, merged, centroid, 1 / size);
    clusters_.pop_back();
    return std::sqrt(2.0 * pair.distance);
  }

 private:
  static constexpr std::size_t batch_size = 16 * PackedMatrix::rows_per_panel;

  /// A candidate's distance is the increase in the sum of squares that the merge would cause.
  [[nodiscard]] std::optional<MergeCandidate> find_nearest_in_batch(std::size_t first, std::size_t count,
                                                                    std::size_t slot,
                                                                    const Vector& centroid) const {
    std::array<float, batch_size> costs;
    centroids_.reduce_pairwise({costs.data(), 1, count, batch_size},
                               PackedMatrix::Reduction::squared_differences,
                               {centroid.data(), 1, centroid.size(), centroid.size()}, first);
    for (std::size_t i = 0; i < count; ++i) costs[i] /= inverse_sizes_[slot] + inverse_sizes_[first + i];
    if (slot >= first && slot < first + count) costs[slot - first] = HUGE_VALF;
    std::size_t best = argmin_blockwise(count, [&](std::size_t i) { return costs[i]; });
    if (first + best == slot) ++best;
    if (best == count) return {};  // No other slot, or every cost overflowed.
    return MergeCandidate{costs[best], clusters_[slot], clusters_[first + best]};
  }

  void assign_slot(std::size_t slot, std::size_t cluster, const Vector& centroid, float inverse_size) {
    centroids_.set_row(slot, centroid);
    inverse_sizes_[slot] = inverse_size;
    clusters_[slot] = cluster;
    slots_[cluster] = slot;
  }

  PackedMatrix centroids_;
  Vector inverse_sizes_;
  Indices clusters_;
  Indices slots_;
};

}  // namespace

Dendrogram cluster_by_centroids(const Matrix& rows) {
  CentroidClusters clusters(center_rows(rows, compute_column_means(rows)));
  return agglomerate(clusters, rows.rows());
}

}  // namespace genrekit::learn
