#include "server/library/feature_space.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/umap.hpp"

namespace genrekit::server {
namespace {

constexpr std::size_t map_component_count = 24;

/// The number of songs that is sufficient to estimate the principal components.
constexpr std::size_t pca_sample_size = 500;

learn::Rows standardize_and_clip(const app::SongVectors& features, const learn::Indices& songs,
                                 const learn::Scaling& scaling) {
  constexpr float clip_limit = 4;
  Matrix rows = features.rows(songs);
  for (std::size_t song = 0; song < rows.rows(); ++song) {
    const std::span<float> row = rows.row(song);
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = std::clamp((row[i] - scaling.means[i]) * scaling.factors[i], -clip_limit, clip_limit);
  }
  return learn::unstack_rows(rows);
}

/// `components` is scaled to unit norm. The probabilities get a lower weight, or each genre would collapse to
/// a point.
learn::Row concatenate_map_features(const Vector& components, const Vector& probabilities) {
  constexpr float genre_weight = 0.6F;
  Vector row(components.size());
  add_scaled(row, 1 / (1e-9F + std::sqrt(dot(components, components))), components);
  for (const float probability : probabilities) row.push_back(genre_weight * std::sqrt(probability));
  return learn::make_row(std::move(row));
}

}  // namespace

LibraryMap compute_library_map(const std::vector<SongId>& songs, const app::SongVectors& features,
                               const SongTable& table, std::uint64_t seed) {
  if (songs.size() < 2) return {songs, Matrix(songs.size(), 2, Vector(2 * songs.size(), 0.5F))};
  const learn::Indices sampled = learn::sample_indices(songs.size(), pca_sample_size, seed);
  const learn::Scaling scaling = learn::Scaling::fit_standard(features.rows(sampled));
  learn::TrainingSet sample;
  sample.rows = standardize_and_clip(features, sampled, scaling);
  sample.labels = learn::Labels::make_single_label(1, learn::Indices(sampled.size()));
  const learn::FittedTransform projection = learn::make_pca({.components = map_component_count}).fit(sample);

  learn::Rows rows(songs.size());
  parallel_ranges(songs.size(), pca_sample_size, [&](std::size_t first, std::size_t count) {
    learn::Indices range = learn::make_index_range(count);
    for (std::size_t& song : range) song += first;
    const learn::Rows projected = projection->apply(standardize_and_clip(features, range, scaling));
    for (std::size_t i = 0; i < count; ++i)
      rows[first + i] = concatenate_map_features(std::get<Vector>(*projected[i]),
                                                 table.find(songs[first + i])->prediction->probabilities);
  });
  return {songs, learn::compute_umap(rows, seed)};
}

std::optional<std::vector<SongNeighbor>> NeighborIndex::find_nearest(SongId song, std::size_t count) const {
  const auto found = std::ranges::find(songs_, song);
  if (found == songs_.end()) return {};
  std::vector<SongNeighbor> neighbors;
  for (const auto [row, distance] : index_.find_nearest(found - songs_.begin(), count))
    neighbors.push_back({songs_[row], distance});
  return neighbors;
}

}  // namespace genrekit::server
