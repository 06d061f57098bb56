#include "learn/umap.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "learn/classifiers/distances.hpp"

namespace genrekit::learn {
namespace {

using Point = std::complex<float>;
using NeighborList = std::vector<Neighbor>;

constexpr std::size_t max_landmarks = 4000;
constexpr std::size_t neighbor_count = 12;
constexpr std::size_t epoch_count = 200;
constexpr std::size_t negative_sample_count = 4;

float squared_norm(Point point) { return point.real() * point.real() + point.imag() * point.imag(); }

Point sample_jitter(Random& random, float size) {
  const auto x = static_cast<float>(random.normal());
  return Point(x, static_cast<float>(random.normal())) * size;
}

std::vector<Point> initialize_points(const Rows& rows, Random& random) {
  constexpr float radius = 5;
  std::vector<Point> points;
  float max_norm = 1e-9F;
  for (const Row& row : rows) {
    const auto& values = std::get<Vector>(*row);
    points.emplace_back(values.at(0), values.size() > 1 ? values[1] : 0);
    max_norm = std::max(max_norm, std::abs(points.back()));
  }
  for (Point& point : points) point = point * (radius / max_norm) + sample_jitter(random, 0.01F);
  return points;
}

/// Neighbors attract and random pairs repel, by the gradients of the similarity 1 / (1 + distance^2).
void optimize_embedding(std::vector<Point>& points, const std::vector<NeighborList>& neighbors,
                        Random& random) {
  constexpr float softening = 0.05F;         // Bounds the repulsion between nearly coincident points.
  constexpr float min_squared_distance = 2;  // Attraction decays below this, which keeps points distinct.
  for (std::size_t epoch = 0; epoch < epoch_count; ++epoch) {
    const float learning_rate = 1 - static_cast<float>(epoch) / epoch_count;
    for (std::size_t row = 0; row < points.size(); ++row) {
      for (std::size_t rank = 0; rank < neighbors[row].size(); ++rank) {
        const std::size_t other = neighbors[row][rank].row;
        if (other == row || (epoch + row) % (1 + rank / 3) != 0) continue;
        const Point offset = points[other] - points[row];
        const Point attraction =
            offset * (learning_rate * squared_norm(offset) /
                      ((min_squared_distance + squared_norm(offset)) * (1 + squared_norm(offset))));
        points[row] += attraction;
        points[other] -= attraction;
        for (std::size_t sample = 0; sample < negative_sample_count; ++sample) {
          const Point displacement = points[row] - points[random.uniform_index(points.size())];
          points[row] +=
              displacement *
              (learning_rate / ((softening + squared_norm(displacement)) * (1 + squared_norm(displacement))));
        }
      }
    }
  }
}

/// Down-weights landmarks far from the nearest one, so that a row is not placed between two clusters.
Point interpolate_point(const NeighborList& nearest, const std::vector<Point>& landmarks) {
  Point sum;
  float total = 0;
  for (const Neighbor& neighbor : nearest) {
    const float separation = squared_norm(landmarks[neighbor.row] - landmarks[nearest.front().row]);
    const float weight =
        1 / ((1e-6F + neighbor.distance * neighbor.distance) * (1 + separation * separation));
    sum += landmarks[neighbor.row] * weight;
    total += weight;
  }
  return sum / total;
}

Matrix scale_to_unit_square(const std::vector<Point>& points) {
  Matrix square(points.size(), 2);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto get_coordinate = [axis](Point point) { return axis == 0 ? point.real() : point.imag(); };
    const auto [lowest, highest] = std::ranges::minmax(points, {}, get_coordinate);
    const float width = get_coordinate(highest) - get_coordinate(lowest);
    for (std::size_t row = 0; row < points.size(); ++row)
      square(row, axis) = width > 0 ? (get_coordinate(points[row]) - get_coordinate(lowest)) / width : 0.5F;
  }
  return square;
}

}  // namespace

Indices sample_indices(std::size_t total, std::size_t count, std::uint64_t seed) {
  Indices indices = make_index_range(total);
  Random(seed).shuffle(indices);
  indices.resize(std::min(total, count));
  std::ranges::sort(indices);
  return indices;
}

Matrix compute_umap(const Rows& rows, std::uint64_t seed) {
  if (rows.empty()) return {0, 2};
  const Indices indices = sample_indices(rows.size(), max_landmarks, seed);
  const Rows landmarks = select_items(rows, indices);
  const PairwiseDistances distances(landmarks);
  Random random(seed, 1);
  std::vector<Point> landmark_points = initialize_points(landmarks, random);
  optimize_embedding(landmark_points,
                     distances.find_nearest(landmarks, std::min(neighbor_count, 1 + rows.size() / 3) + 1),
                     random);
  if (indices.size() == rows.size()) return scale_to_unit_square(landmark_points);

  constexpr std::size_t rows_per_task = 512;
  constexpr std::size_t landmarks_per_row = 5;
  std::vector<Point> points(rows.size());
  parallel_ranges(rows.size(), rows_per_task, [&](std::size_t first, std::size_t count) {
    Random task_random(seed, 2 + first);
    const auto begin = rows.begin() + static_cast<std::ptrdiff_t>(first);
    const auto nearest =
        distances.find_nearest({begin, begin + static_cast<std::ptrdiff_t>(count)}, landmarks_per_row);
    for (std::size_t i = 0; i < count; ++i)
      points[first + i] = interpolate_point(nearest[i], landmark_points) + sample_jitter(task_random, 0.15F);
  });
  return scale_to_unit_square(points);
}

}  // namespace genrekit::learn
