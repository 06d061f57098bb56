#include "app/similarity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "learn/umap.hpp"

namespace genrekit::app {
namespace {

constexpr std::size_t songs_per_task = 1024;

/// In standard deviations. Without clipping, one rare feature would dominate the distance.
constexpr float max_z_score = 4;

/// Enough to estimate each column's mean and standard deviation.
constexpr std::size_t max_scaling_samples = 4000;

}  // namespace

void SongVectors::add(std::span<const float> vector) {
  if (size_ == 0) {
    origin_.assign(vector.begin(), vector.end());
    bfloat16_values_.reserve(capacity_ * vector.size());
  }
  Vector difference(vector.begin(), vector.end());
  add_scaled(difference, -1, origin_);
  bfloat16_values_.resize(bfloat16_values_.size() + vector.size());
  write_row(size_++, difference);
}

Matrix SongVectors::rows(const learn::Indices& songs) const {
  Matrix vectors(songs.size(), origin_.size());
  for (std::size_t i = 0; i < songs.size(); ++i) {
    read_row(songs[i], vectors.row(i));
    add_scaled(vectors.row(i), 1, origin_);
  }
  return vectors;
}

void SongVectors::read_row(std::size_t song, std::span<float> values) const {
  std::ranges::transform(std::span(bfloat16_values_).subspan(song * values.size(), values.size()),
                         values.begin(),
                         [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
}

void SongVectors::write_row(std::size_t song, std::span<const float> values) {
  constexpr std::uint32_t rounding_offset = 0x8000;
  std::ranges::transform(values, bfloat16_values_.data() + song * values.size(), [](float value) {
    return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + rounding_offset) >> 16U);
  });
}

SongIndex::SongIndex(SongVectors songs)
    : unit_vectors_(std::move(songs)), squared_norms_(unit_vectors_.size()) {
  learn::Scaling scaling = learn::Scaling::fit_standard(
      unit_vectors_.rows(learn::sample_indices(unit_vectors_.size(), max_scaling_samples, 0)));
  add_scaled(scaling.means, -1, unit_vectors_.origin_);
  parallel_ranges(unit_vectors_.size(), songs_per_task, [&](std::size_t first, std::size_t count) {
    Vector row(scaling.means.size());
    for (std::size_t song = first; song < first + count; ++song) {
      unit_vectors_.read_row(song, row);
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = std::clamp((row[i] - scaling.means[i]) * scaling.factors[i], -max_z_score, max_z_score);
      const float length = std::sqrt(dot(row, row));
      for (float& value : row) value = length > 0 ? value / length : 0;
      unit_vectors_.write_row(song, row);
      unit_vectors_.read_row(song, row);
      squared_norms_[song] = dot(row, row);
    }
  });
}

std::vector<learn::Neighbor> SongIndex::find_nearest(std::size_t song, std::size_t count) const {
  Vector query(unit_vectors_.origin_.size());
  unit_vectors_.read_row(song, query);
  std::vector<learn::Neighbor> neighbors(unit_vectors_.size());
  parallel_ranges(neighbors.size(), songs_per_task, [&](std::size_t first, std::size_t size) {
    Vector row(query.size());
    for (std::size_t other = first; other < first + size; ++other) {
      unit_vectors_.read_row(other, row);
      const float distance = (squared_norms_[song] + squared_norms_[other]) / 2 - dot(query, row);
      neighbors[other] = {other, std::clamp(distance, 0.0F, 2.0F)};
    }
  });
  neighbors.erase(neighbors.begin() + static_cast<std::ptrdiff_t>(song));
  std::vector<learn::Neighbor> best(std::min(count, neighbors.size()));
  std::partial_sort_copy(neighbors.begin(), neighbors.end(), best.begin(), best.end(),
                         [](const auto& a, const auto& b) {
                           return std::pair(a.distance, a.row) < std::pair(b.distance, b.row);
                         });
  return best;
}

}  // namespace genrekit::app
