#include "learn/classifiers/distances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "learn/transforms/inputs.hpp"
#include "learn/transforms/moments.hpp"

// A Gaussian with mean m, covariance S and precision P in d dimensions has the moments (S + mm', m, 1) and
// the weights (P, -2Pm, m'Pm - d) / 2. The divergence of a and b is moments(a).weights(b) +
// weights(a).moments(b), so a stored row is encoded as (moments, weights) and a query as (weights, moments).
// Only one triangle of each symmetric matrix is stored.

namespace genrekit::learn {
namespace {

constexpr std::size_t rows_per_task = PackedMatrix::rows_per_panel;

std::size_t count_dimensions(const Features& row) {
  if (const auto* gaussian = std::get_if<Gaussian>(&row)) return gaussian->mean.size();
  if (const auto* vector = std::get_if<Vector>(&row)) return vector->size();
  throw UsageError("distances need vector or Gaussian features, not {}", to_string(get_feature_type(row)));
}

/// Returns the scaling that gives the mixture of all Gaussians zero mean and unit variance per dimension.
Scaling fit_mixture_scaling(const Rows& gaussians, std::size_t size) {
  Matrix means(0, size);
  std::vector<double> within(size);
  for (const Row& row : gaussians) {
    const auto& gaussian = std::get<Gaussian>(*row);
    check_column_count(gaussian.mean.size(), size);
    means.append_row(gaussian.mean);
    for (std::size_t j = 0; j < size; ++j) within[j] += gaussian.covariance(j, j);
  }
  Scaling scaling{compute_column_means(means), Vector(size, 1)};
  const Vector between = compute_column_deviations(means, scaling.means);
  for (std::size_t j = 0; j < size; ++j) {
    const double variance = between[j] * between[j] + within[j] / static_cast<double>(gaussians.size());
    if (variance > std::numeric_limits<float>::epsilon())
      scaling.factors[j] = static_cast<float>(1 / std::sqrt(variance));
  }
  return scaling;
}

std::size_t get_encoded_size(std::size_t size) { return (size + 1) * (size + 2); }

Vector encode_gaussian(const Gaussian& gaussian, const Scaling& scaling) {
  const auto& [center, scales] = scaling;
  constexpr double min_variance = 1e-5;  // A diagonal ridge, so that a constant signal is invertible.
  auto [mean, scaled_covariance] = gaussian;
  const std::size_t size = mean.size();
  for (std::size_t i = 0; i < size; ++i) {
    mean[i] = (mean[i] - center[i]) * scales[i];
    for (std::size_t j = 0; j < size; ++j) scaled_covariance(i, j) *= scales[i] * scales[j];
  }
  const Whitening whitening = compute_whitening(scaled_covariance, min_variance);
  Vector encoded(get_encoded_size(size));
  float* moment = encoded.data();
  float* weight = encoded.data() + encoded.size() / 2;
  std::vector<double> precision_mean(size);  // Pm
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = 0;
      for (std::size_t k = i; k < size; ++k) sum += double{whitening.factor(k, i)} * whitening.factor(k, j);
      const auto precision = static_cast<float>(sum);
      *moment++ = static_cast<float>(double{mean[i]} * mean[j] + scaled_covariance(i, j) +
                                     (i == j ? whitening.ridge : 0));
      *weight++ = i == j ? precision / 2 : precision;
      precision_mean[i] += double{precision} * mean[j];
      if (i != j) precision_mean[j] += double{precision} * mean[i];
    }
  }
  double constant = -static_cast<double>(size);
  for (std::size_t i = 0; i < size; ++i) {
    *moment++ = mean[i];
    *weight++ = static_cast<float>(-precision_mean[i]);
    constant += mean[i] * precision_mean[i];
  }
  *moment = 1;
  *weight = static_cast<float>(constant / 2);
  return encoded;
}

std::vector<Neighbor> select_nearest(std::span<const float> distances, std::size_t count) {
  const auto is_nearer = [](const Neighbor& a, const Neighbor& b) {
    return std::pair(a.distance, a.row) < std::pair(b.distance, b.row);
  };
  std::vector<Neighbor> heap;
  for (std::size_t row = 0; row < distances.size() && count > 0; ++row) {
    if (heap.size() == count) {
      if (!(distances[row] < heap.front().distance)) continue;
      std::ranges::pop_heap(heap, is_nearer);
      heap.pop_back();
    }
    heap.push_back({row, distances[row]});
    std::ranges::push_heap(heap, is_nearer);
  }
  std::ranges::sort_heap(heap, is_nearer);
  return heap;
}

}  // namespace

PairwiseDistances::PairwiseDistances(const Rows& stored)
    : feature_type_(get_feature_type(*stored.front())),
      dimension_count_(count_dimensions(*stored.front())),
      scaling_(feature_type_ == FeatureType::gaussian ? fit_mixture_scaling(stored, dimension_count_)
                                                      : Scaling()),
      stored_(stored.size(), feature_type_ == FeatureType::gaussian ? get_encoded_size(dimension_count_)
                                                                    : dimension_count_) {
  parallel_ranges(stored.size(), rows_per_task, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) stored_.set_row(i, encode_row(*stored[i]));
  });
}

Vector PairwiseDistances::encode_row(const Features& row) const {
  check_column_count(count_dimensions(row), dimension_count_);
  return feature_type_ == FeatureType::gaussian ? encode_gaussian(std::get<Gaussian>(row), scaling_)
                                                : std::get<Vector>(row);
}

Vector PairwiseDistances::to_query(Vector encoded) const {
  if (feature_type_ == FeatureType::gaussian)
    std::ranges::rotate(encoded, encoded.begin() + std::ssize(encoded) / 2);
  return encoded;
}

void PairwiseDistances::compute_block(MatrixView<float> target, MatrixView<const float> queries,
                                      std::size_t first) const {
  const bool gaussian = feature_type_ == FeatureType::gaussian;
  stored_.reduce_pairwise(
      target, gaussian ? PackedMatrix::Reduction::products : PackedMatrix::Reduction::squared_differences,
      queries, first);
  for (std::size_t i = 0; i < target.rows; ++i) {
    for (float& sum : target.row(i)) sum = gaussian ? std::max(sum, 0.0F) : std::sqrt(sum);
  }
}

Matrix PairwiseDistances::compute_distances(const Rows& queries) const {
  constexpr std::size_t stored_rows_per_task = 16 * PackedMatrix::rows_per_panel;
  Matrix encoded_queries(0, stored_.columns());
  for (const Row& query : queries) encoded_queries.append_row(to_query(encode_row(*query)));
  Matrix distances(queries.size(), stored_.rows());
  if (queries.empty()) return distances;
  parallel_ranges(stored_.rows(), stored_rows_per_task, [&](std::size_t first, std::size_t count) {
    compute_block(distances.view().slice_columns(first, count), encoded_queries.view(), first);
  });
  return distances;
}

std::vector<std::vector<Neighbor>> PairwiseDistances::find_nearest(const Rows& queries,
                                                                   std::size_t count) const {
  std::vector<std::vector<Neighbor>> neighbors(queries.size());
  parallel_ranges(queries.size(), rows_per_task, [&](std::size_t first, std::size_t size) {
    const auto batch = std::span(queries).subspan(first, size);
    const Matrix distances = compute_distances({batch.begin(), batch.end()});
    for (std::size_t i = 0; i < size; ++i) neighbors[first + i] = select_nearest(distances.row(i), count);
  });
  return neighbors;
}

Matrix PairwiseDistances::compute_all_pairs() const {
  constexpr std::size_t tile_size =
      2 * PackedMatrix::rows_per_panel;  // A tile is mirrored while it is still in cache.
  Matrix distances(stored_.rows(), stored_.rows());
  parallel_ranges(stored_.rows(), tile_size, [&](std::size_t top, std::size_t height) {
    Matrix queries(0, stored_.columns());
    for (std::size_t i = top; i < top + height; ++i) queries.append_row(to_query(stored_.row(i)));
    for (std::size_t left = 0; left <= top; left += tile_size) {
      const std::size_t width = left == top ? height : tile_size;
      Matrix tile(height, width);
      compute_block(tile.view(), queries.view(), left);
      for (std::size_t i = 0; left == top && i < height; ++i) {
        for (std::size_t j = 0; j <= i; ++j) tile(j, i) = j < i ? tile(i, j) : 0;
      }
      const Matrix mirror = transpose_matrix(tile.view());
      for (std::size_t i = 0; i < height; ++i) std::ranges::copy(tile.row(i), &distances(top + i, left));
      for (std::size_t j = 0; j < width; ++j) std::ranges::copy(mirror.row(j), &distances(left + j, top));
    }
  });
  return distances;
}

}  // namespace genrekit::learn
