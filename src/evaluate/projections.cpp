#include "evaluate/projections.hpp"

#include <algorithm>

#include "dataset/dataset.hpp"
#include "learn/clustering/linkage.hpp"
#include "learn/folds.hpp"
#include "learn/transforms/inputs.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/transforms/standard_scaler.hpp"
#include "learn/transforms/vectorize.hpp"
#include "learn/umap.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

// PCA time is cubic in the song count, and dendrogram memory is quadratic.
constexpr std::size_t max_pca_songs = 800;
constexpr std::size_t max_leaves = 3000;

/// Token vectors are already normalized. Other features are standardized and clipped, so that one outlier
/// does not dominate a component.
learn::Rows standardize_rows(const learn::Rows& rows) {
  constexpr float clip_limit = 4;
  learn::Rows vectors = learn::to_vectors(rows);
  if (get_feature_type(*rows.front()) == FeatureType::tokens) return vectors;
  Matrix standardized = learn::Scaling::fit_standard(learn::stack_rows(vectors)).apply(vectors);
  for (float& value : standardized.values()) value = std::clamp(value, -clip_limit, clip_limit);
  return learn::unstack_rows(standardized);
}

SongMap project_songs(const learn::Transformer& projection, const learn::TrainingSet& dataset,
                      const Indices& train_indices, const Indices& displayed) {
  const Matrix coordinates = learn::stack_rows(projection.fit(dataset.select_rows(train_indices))
                                                   ->apply(learn::select_items(dataset.rows, displayed)));
  SongMap map{displayed, Matrix(displayed.size(), 2), train_indices.size(), projection.name + " axis 1",
              projection.name + " axis 2"};
  for (std::size_t i = 0; i < displayed.size(); ++i)
    std::ranges::copy(coordinates.row(i), map.points.row(i).begin());
  return map;
}

std::optional<SongMap> compute_lda_map(const learn::TrainingSet& dataset, const SongMap& pca) {
  const auto halves = learn::make_grouped_folds(dataset.labels, dataset.groups, 2, dataset.seed);
  if (halves.empty() || std::get<Vector>(*dataset.rows.front()).size() > learn::max_covariance_columns)
    return {};
  const auto& [train_indices, displayed] = halves.front();
  const auto genre_count = learn::find_present_classes(dataset.labels.select_rows(train_indices)).size();
  if (genre_count < 2) return {};
  SongMap map = project_songs(learn::make_lda({.components = 2}), dataset, train_indices, displayed);
  if (genre_count == 2) {
    map.y_label = pca.x_label;
    for (std::size_t i = 0; i < displayed.size(); ++i) map.points(i, 1) = pca.points(displayed[i], 0);
  }
  return map;
}

}  // namespace

std::optional<Projections> compute_projections(const std::vector<dataset::Song>& songs,
                                               const learn::Labels& labels, const learn::Rows& rows,
                                               const Context& context) {
  Indices valid_indices = learn::make_index_range(songs.size());
  std::erase_if(valid_indices, [&](std::size_t song) { return !rows[song]; });
  if (valid_indices.size() < 3) return {};
  ProgressCounter progress(context, "Mapping", 1);
  Projections projections;
  projections.songs = learn::select_items(songs, valid_indices);
  projections.labels = labels.select_rows(valid_indices);
  const learn::TrainingSet dataset{
      standardize_rows(learn::select_items(rows, valid_indices)), projections.labels,
      learn::select_items(dataset::group_songs(songs), valid_indices), context.seed};
  projections.pca = project_songs(learn::make_pca({.components = 2}), dataset,
                                  learn::sample_indices(valid_indices.size(), max_pca_songs, context.seed),
                                  learn::make_index_range(valid_indices.size()));
  projections.lda = compute_lda_map(dataset, projections.pca);
  projections.leaves = learn::sample_indices(valid_indices.size(), max_leaves, context.seed);
  projections.tree =
      learn::cluster_rows(learn::select_items(dataset.rows, projections.leaves), learn::Linkage::ward);
  progress.advance();
  return projections;
}

}  // namespace genrekit::evaluate
