#include "app/cluster.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "learn/classifiers/distances.hpp"
#include "learn/clustering/linkage.hpp"
#include "learn/transforms/vectorize.hpp"
#include "model/model_file.hpp"
#include "model/steps.hpp"

namespace genrekit::app {
namespace {

using Names = std::vector<std::string>;

Names get_feature_names(const ClusterRequest& request) {
  return request.features.empty() ? Names{"auto"} : request.features;
}

Names get_transform_names(const ClusterRequest& request) {
  Names names = request.transforms;
  std::erase(names, "none");
  return names;
}

/// Rejects an invalid request before any song is read.
void validate_cluster_request(const ClusterRequest& request) {
  if (!request.model.empty() && !request.features.empty())
    throw UsageError("--model and --features cannot be combined, because a model fixes its own features");
  std::vector<features::OptionList> lists;
  for (const std::string& name : get_transform_names(request)) {
    model::make_transform(
        name, features::Options(model::get_step_options(model::list_transform_names()), request.settings));
    lists.push_back(model::get_step_options({name}));
  }
  for (const std::string& name : request.model.empty() ? get_feature_names(request) : Names()) {
    for (const features::Modality modality : features::get_supported_modalities(name))
      lists.push_back(features::get_feature_set(name, modality).options);
  }
  features::require_known_settings(request.settings, features::merge_options(lists));
}

std::optional<features::Modality> get_requested_modality(const ClusterRequest& request,
                                                         const std::optional<model::Model>& model) {
  if (model) return model->feature_union.modality();
  for (const std::string& name : request.features) {
    if (const auto modalities = features::get_supported_modalities(name); modalities.size() == 1)
      return modalities.front();
  }
  return request.modality;
}

/// Extracts one row for each song, and removes the songs that have no features from `songs`.
learn::Rows extract_rows(std::vector<dataset::Song>& songs, const features::FeatureUnion& feature_union,
                         const Context& context) {
  std::erase_if(songs, [](const dataset::Song& song) { return !song.content_hash; });
  std::vector<Path> paths(songs.size());
  std::ranges::transform(songs, paths.begin(), &dataset::Song::path);
  std::vector<features::Analysis> analyses(songs.size());
  // Frames are summarized at once, because the frames of thousands of songs would not fit in memory.
  features::analyze_in_order(paths, features::make_feature_selector(feature_union), context, 1,
                             [&](std::size_t song, std::vector<features::Analysis> batch) {
                               learn::Row& row = (analyses[song] = std::move(batch.front())).features;
                               if (row && feature_union.feature_type() == FeatureType::frames)
                                 row = learn::to_vectors({row}).front();
                               return [] {};
                             });
  learn::Rows rows;
  learn::Indices kept;
  for (std::size_t song = 0; song < songs.size(); ++song) {
    if (analyses[song].features) {
      rows.push_back(analyses[song].features);
      kept.push_back(song);
    } else if (analyses[song].status != Status::error) {
      context.reporter.report_warning(
          std::format("{}: left out: {}", paths[song].string(), analyses[song].message));
    }
  }
  if (kept.size() < 2)
    throw Error("clustering needs at least 2 songs with these features, and there are {}", kept.size());
  songs = learn::select_items(songs, kept);
  return rows;
}

/// True for vectors, unless all values are in [0, 1]. Such fractions share one scale, and standardizing a
/// sparse column would turn its few nonzero songs into outliers.
bool needs_standardization(const learn::Rows& rows) {
  return std::ranges::any_of(rows, [](const learn::Row& row) {
    const auto* vector = std::get_if<Vector>(row.get());
    return vector != nullptr &&
           std::ranges::any_of(*vector, [](float value) { return value < 0 || value > 1; });
  });
}

learn::Rows fit_transform(learn::TrainingSet training, const std::string& name,
                          const features::Settings& settings, const Context& context) {
  const learn::Transformer transformer =
      model::make_transform(name, features::Options(model::get_step_options({name}), settings));
  if (transformer.input_type == FeatureType::vector) training.rows = learn::to_vectors(training.rows);
  if (const FeatureType shape = get_feature_type(*training.rows.front()); shape != transformer.input_type) {
    throw UsageError("{} takes {} features, and these are {}", transformer.name,
                     genrekit::to_string(transformer.input_type), genrekit::to_string(shape));
  }
  if (name == "lda" || name == "ahp") {
    if (std::ranges::any_of(training.labels.row_classes, &learn::Indices::empty))
      throw UsageError("{} needs a genre for every song", transformer.name);
    context.reporter.report_warning(std::format(
        "{} is supervised, which inflates the clusters' agreement with the genres", transformer.name));
  }
  return transformer.fit(training)->apply(training.rows);
}

learn::Dendrogram build_dendrogram(const learn::Rows& rows, learn::Linkage linkage) {
  if (get_feature_type(*rows.front()) != FeatureType::gaussian)
    return learn::cluster_rows(learn::to_vectors(rows), linkage);
  // The KL divergence scales as a squared distance.
  Matrix distances = learn::PairwiseDistances(rows).compute_all_pairs();
  for (float& distance : distances.values()) distance = std::sqrt(std::max(distance, 0.0F));
  return learn::cluster_rows(std::move(distances), linkage);
}

/// Returns the cluster count that persists over the widest range of merge heights.
std::size_t find_most_persistent_count(const learn::Dendrogram& tree) {
  constexpr std::size_t max_count = 12;
  std::size_t best = 2;
  const auto compute_persistence = [&](std::size_t count) {
    const std::size_t merge_count = tree.leaf_count() - count;
    return tree.merges[merge_count].height - tree.merges[merge_count - 1].height;
  };
  for (std::size_t count = 3; count <= std::min(max_count, tree.merges.size()); ++count) {
    if (compute_persistence(count) > compute_persistence(best)) best = count;
  }
  return best;
}

}  // namespace

Clustering cluster_songs(const ClusterRequest& request, const Context& context) {
  validate_cluster_request(request);
  const learn::Linkage linkage = learn::parse_linkage(request.linkage);
  const std::optional<model::Model> model =
      request.model.empty() ? std::optional<model::Model>() : model::load_model(request.model);
  std::vector<dataset::Song> songs = dataset::list_input_songs(request.inputs, context);
  if (songs.size() > learn::max_clustered_rows)
    throw Error("clustering takes up to {} songs, not {}", learn::max_clustered_rows, songs.size());
  if (request.unlabeled) {
    for (dataset::Song& song : songs) song.genres.clear();
  }
  const std::size_t listed_count = songs.size();
  const features::Modality modality =
      dataset::identify_songs(songs, get_requested_modality(request, model), context);
  if (songs.size() < listed_count)
    context.reporter.report_warning(std::format("left out {} that are not {}",
                                                format_count(listed_count - songs.size(), "file"),
                                                features::name(modality)));

  const features::FeatureUnion feature_union =
      model ? model->feature_union
            : features::FeatureUnion(get_feature_names(request), modality, request.settings);
  learn::Rows rows = extract_rows(songs, feature_union, context);
  if (request.cluster_count > songs.size())
    throw UsageError("the song count {} is less than the cluster count {}", songs.size(),
                     request.cluster_count);
  const bool is_scaled_by_model = model && !model->classifier->transforms().empty();
  if (is_scaled_by_model) rows = model->classifier->transform(std::move(rows));
  Names transforms = get_transform_names(request);
  if (request.transforms.empty() && !is_scaled_by_model && needs_standardization(rows))
    transforms = {"standardise"};
  auto [genres, labels] = dataset::encode_labels(songs);
  for (const std::string& name : transforms)
    rows = fit_transform({rows, labels, learn::make_index_range(rows.size()), context.seed}, name,
                         request.settings, context);

  ProgressCounter progress(context, "Clustering", 1);
  learn::Dendrogram tree = build_dendrogram(rows, linkage);
  progress.advance();
  const std::size_t count = request.cluster_count > 0 ? request.cluster_count
                            : genres.size() > 1       ? std::min(genres.size(), songs.size())
                                                      : find_most_persistent_count(tree);
  transforms.insert(transforms.begin(), model ? "the columns of " + request.model.filename().string()
                                              : join(get_feature_names(request), ",") + " features");
  transforms.push_back(request.linkage + " linkage");
  learn::Indices cluster_of_song = tree.cut_tree(count);
  return {.description = join(transforms, ", "),
          .songs = std::move(songs),
          .genres = std::move(genres),
          .labels = std::move(labels),
          .tree = std::move(tree),
          .cluster_count = count,
          .cluster_of_song = std::move(cluster_of_song)};
}

}  // namespace genrekit::app
