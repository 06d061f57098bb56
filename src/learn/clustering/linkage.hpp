#pragma once

// Agglomerative clustering, with the linkages as SciPy defines them.

#include <string_view>

#include "learn/clustering/dendrogram.hpp"

namespace genrekit::learn {

enum class Linkage : std::uint8_t { ward, single, complete, average, weighted, centroid, median };

/// Throws UsageError, listing the valid names, if `name` is unknown.
Linkage parse_linkage(std::string_view name);

/// The full distance matrix takes 3.6 GB at this limit. More rows cause an Error.
constexpr std::size_t max_clustered_rows = 30'000;

/// Clusters vectors or Gaussians with the metric of `PairwiseDistances`.
Dendrogram cluster_rows(const Rows& rows, Linkage linkage);

/// Clusters a symmetric distance matrix. Ward, centroid and median linkage assume Euclidean distances.
Dendrogram cluster_rows(Matrix distances, Linkage linkage);

}  // namespace genrekit::learn
