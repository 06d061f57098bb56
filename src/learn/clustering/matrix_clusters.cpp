
#include <cmath>

#include "core/parallel.hpp"
#include "learn/clustering/agglomerate.hpp"

namespace genrekit::learn {
namespace {

constexpr bool uses_squared_distances(Linkage linkage) {
  return linkage == Linkage::ward || linkage == Linkage::centroid || linkage == Linkage::median;
}

/// Overwrites `to_a` with the distances from the union of a and b, by the Lance-Williams formula.
struct LanceWilliams {
  float size_a;
  float size_b;
  float between;

  void update_distances(Linkage linkage, std::span<float> to_a, const Vector& to_b,
                        const Vector& sizes) const {
    const auto apply = [&](auto formula) {
      for (std::size_t i = 0; i < to_a.size(); ++i) to_a[i] = formula(to_a[i], to_b[i], sizes[i]);
    };
    const float fraction = size_a / (size_a + size_b);
    switch (linkage) {
      case Linkage::ward:
        return apply([*this](float a, float b, float size) {
          return ((size_a + size) * a + (size_b + size) * b - size * between) / (size_a + size_b + size);
        });
      case Linkage::single:
        return apply([](float a, float b, float) { return std::min(a, b); });
      case Linkage::complete:
        return apply([](float a, float b, float) { return std::max(a, b); });
      case Linkage::average:
        return apply([=](float a, float b, float) { return b + fraction * (a - b); });
      case Linkage::weighted:
        return apply([](float a, float b, float) { return (a + b) / 2; });
      case Linkage::centroid:
        return apply([=, *this](float a, float b, float) {
          return b + fraction * (a - b - (1 - fraction) * between);
        });
      case Linkage::median:
        return apply([*this](float a, float b, float) { return (a + b) / 2 - between / 4; });
    }
  }
};

/// A cluster reuses the matrix row of one of its members. That row stores its distances to all older clusters
/// and all leaves, so all writes are row-contiguous.
class MatrixClusters final : public ClusterSet {
 public:
  MatrixClusters(Matrix distances, Linkage linkage)
      : distances_(std::move(distances)),
        linkage_(linkage),
        active_(make_index_range(distances_.rows())),
        rows_(active_.begin(), active_.end()),
        sizes_(active_.size(), 1),
        to_a_(active_.size()),
        to_b_(active_.size()) {
    if (!uses_squared_distances(linkage_)) return;
    parallel_for(active_.size(), [&](std::size_t i) {
      for (float& distance : distances_.row(i)) distance *= distance;
    });
  }

  [[nodiscard]] std::optional<MergeCandidate> find_nearest(std::size_t cluster) const override {
    const std::size_t slot = find_slot(cluster);
    if (slot == 0) return {};
    const auto row = distances_.row(rows_[slot]);
    const bool is_contiguous = active_[slot] == slot;
    const std::size_t older = is_contiguous
                                  ? argmin_blockwise(slot, [&](std::size_t i) { return row[i]; })
                                  : argmin_blockwise(slot, [&](std::size_t i) { return row[rows_[i]]; });
    return MergeCandidate{row[rows_[older]], cluster, active_[older]};
  }

  double merge(const MergeCandidate& pair, std::size_t merged) override {
    const std::size_t a = find_slot(pair.neighbor);
    const std::size_t b = find_slot(pair.cluster);
    gather_distances(to_a_, a);
    gather_distances(to_b_, b);
    const auto to_union = std::span(to_a_).first(active_.size());
    LanceWilliams{sizes_[a], sizes_[b], pair.distance}.update_distances(linkage_, to_union, to_b_, sizes_);
    const std::uint32_t row = rows_[a];
    for (std::size_t i = 0; i < to_union.size(); ++i) distances_(row, rows_[i]) = to_union[i];

    const float size = sizes_[a] + sizes_[b];
    const auto replace_pair = [&](auto& list, auto added) {
      list.erase(list.begin() + static_cast<std::ptrdiff_t>(b));
      list.erase(list.begin() + static_cast<std::ptrdiff_t>(a));
      list.push_back(added);
    };
    replace_pair(active_, merged);
    replace_pair(rows_, row);
    replace_pair(sizes_, size);
    return uses_squared_distances(linkage_) ? std::sqrt(std::max(pair.distance, 0.0F)) : pair.distance;
  }

 private:
  [[nodiscard]] std::size_t find_slot(std::size_t cluster) const {
    return std::ranges::lower_bound(active_, cluster) - active_.begin();
  }

  /// Copies the distances from the cluster in `slot` to each active cluster.
  void gather_distances(Vector& distances, std::size_t slot) const {
    const std::size_t cluster_row = rows_[slot];
    const std::size_t first_newer = std::max(find_slot(distances_.rows()), slot + 1);
    for (std::size_t i = 0; i < first_newer; ++i) distances[i] = distances_(cluster_row, rows_[i]);
    for (std::size_t i = first_newer; i < active_.size(); ++i)
      distances[i] = distances_(rows_[i], cluster_row);
  }

  Matrix distances_;
  Linkage linkage_;
  Indices active_;  ///< Cluster indices, oldest first. The next four vectors are parallel to it.
  std::vector<std::uint32_t> rows_;
  Vector sizes_;
  Vector to_a_;
  Vector to_b_;
};

}  // namespace

Dendrogram cluster_by_matrix(Matrix distances, Linkage linkage) {
  const std::size_t leaf_count = distances.rows();
  MatrixClusters clusters(std::move(distances), linkage);
  return agglomerate(clusters, leaf_count);
}

}  // namespace genrekit::learn
