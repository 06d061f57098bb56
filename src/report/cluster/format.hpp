#pragma once

#include "app/cluster.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Returns text such as "161 songs in 4 clusters".
std::string format_clustering_heading(const app::Clustering& clustering);

/// Formats the genre-by-cluster contingency table, or example file names if the songs are unlabeled.
std::string format_clustering(const app::Clustering& clustering);

/// Returns one row for each song.
Table make_clustering_table(const app::Clustering& clustering);

/// Serializes the clusters, each song's cluster, and the merges as a SciPy linkage matrix.
Json clustering_to_json(const app::Clustering& clustering);

/// Draws the tree with its root on the left. With more songs than `max_rows`, only the last merges are drawn,
/// and each row shows a branch's size and genre distribution. If `max_rows` is 0, up to 200 songs are named;
/// larger trees get 60 branches, or one for each cluster.
std::string draw_dendrogram(const app::Clustering& clustering, std::size_t max_rows = 0);

}  // namespace genrekit::report
