#pragma once

#include "learn/classifiers/packed_matrix.hpp"
#include "learn/transforms/standard_scaler.hpp"

namespace genrekit::learn {

struct Neighbor {
  std::size_t row = 0;
  float distance = 0;
};

/// Distances from queries to stored rows: Euclidean for vectors, and the symmetric Kullback-Leibler
/// divergence (the sum of both directions) for Gaussians. Each Gaussian is encoded once, so a divergence is a
/// dot product.
class PairwiseDistances {
 public:
  /// Requires at least one row. Rows must be all vectors or all Gaussians, of equal dimension.
  explicit PairwiseDistances(const Rows& stored);

  /// Returns shape (queries, stored rows). Throws Error if a query has a different dimension.
  [[nodiscard]] Matrix compute_distances(const Rows& queries) const;

  /// Returns up to `count` stored rows per query, nearest first. Ties go to the lower index.
  [[nodiscard]] std::vector<std::vector<Neighbor>> find_nearest(const Rows& queries, std::size_t count) const;

  /// Returns the distances between stored rows: exactly symmetric, with a zero diagonal.
  [[nodiscard]] Matrix compute_all_pairs() const;

 private:
  [[nodiscard]] Vector encode_row(const Features& row) const;
  [[nodiscard]] Vector to_query(Vector encoded) const;
  void compute_block(MatrixView<float> target, MatrixView<const float> queries, std::size_t first) const;

  FeatureType feature_type_;
  std::size_t dimension_count_;
  Scaling scaling_;  ///< For Gaussians: preserves divergences and keeps the dot products precise.
  PackedMatrix stored_;
};

}  // namespace genrekit::learn
