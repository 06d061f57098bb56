#include "app/predict.hpp"

#include <algorithm>

#include "app/active_learning.hpp"
#include "app/label_errors.hpp"
#include "core/parallel.hpp"
#include "dataset/aliases.hpp"
#include "dataset/sources/tagged_files.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {
namespace {

/// Labeling this many songs takes about half an hour.
constexpr std::size_t max_songs_to_label = 50;

/// Returns the songs whose tags the model contradicts, the most confident first.
std::vector<Path> find_label_errors(const std::vector<model::Prediction>& predictions,
                                    const std::vector<dataset::TaggedFile>& files,
                                    const model::ModelSelector& model_for, const Context& context) {
  std::vector<std::optional<float>> error_scores(predictions.size());
  parallel_for(predictions.size(), [&](std::size_t i) {
    if (files[i].genres.empty()) return;
    try {
      const features::SongIdentity identity = features::identify_input(predictions[i].path, context);
      error_scores[i] = score_label_error(files[i].genres, predictions[i], model_for(identity.modality),
                                          identity.canonical_hash);
    } catch (const Error& error) {
      context.reporter.report_failure(predictions[i].path, error.what());
    }
  });
  learn::Indices error_indices = learn::make_index_range(predictions.size());
  std::erase_if(error_indices, [&](std::size_t i) { return !error_scores[i]; });
  std::ranges::stable_sort(error_indices, std::greater(), [&](std::size_t i) { return error_scores[i]; });
  std::vector<Path> paths;
  for (const std::size_t i : error_indices) paths.push_back(predictions[i].path);
  return paths;
}

std::vector<Path> suggest_songs_to_label(std::vector<model::Prediction> predictions,
                                         const std::vector<dataset::TaggedFile>& files,
                                         const model::ModelSelector& model_for, const Context& context) {
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    if (!files[i].genres.empty()) predictions[i].probabilities.clear();
  }
  std::vector<Path> paths;
  for (const std::size_t i : select_songs_to_label(predictions, max_songs_to_label, model_for, context))
    paths.push_back(predictions[i].path);
  return paths;
}

PredictedPlaylists build_playlists(std::vector<model::Prediction> predictions, const Path& aliases,
                                   const model::ModelSelector& model_for, const Context& context) {
  if (predictions.empty()) return {};
  PredictedPlaylists result;
  std::map<std::string, std::vector<Path>> by_genre;
  for (const model::Prediction& prediction : predictions) {
    result.songs.push_back(prediction.path);
    for (const model::RankedGenre& genre : prediction.genres)
      by_genre[genre.label].push_back(prediction.path);
  }
  const std::vector<dataset::TaggedFile> files = dataset::read_tagged_files(result.songs, aliases, context);
  result.playlists.push_back({"_check tags", find_label_errors(predictions, files, model_for, context)});
  result.playlists.push_back(
      {"_label next", suggest_songs_to_label(std::move(predictions), files, model_for, context)});
  for (auto& [genre, songs] : by_genre) result.playlists.push_back({genre, std::move(songs)});
  return result;
}

}  // namespace

PredictedPlaylists predict(
    const PredictRequest& request, const Context& context,
    const std::function<void(const model::Prediction&, const std::vector<model::Section>&)>& on_result) {
  const model::ModelSelector models = open_models(request.model);
  if (!request.with_playlists && !request.aliases.empty())
    throw UsageError("--aliases requires --playlists, because it applies to the tags that playlists read");
  if (request.with_playlists)
    dataset::load_aliases(request.aliases);  // Rejects an invalid file before the scan.
  std::vector<model::Prediction> predictions;
  const auto collect = [&](const model::Prediction& prediction,
                           const std::vector<model::Section>& sections = {}) {
    if (request.with_playlists && !prediction.genres.empty()) {
      predictions.push_back({.path = prediction.path,
                             .status = prediction.status,
                             .genres = get_accepted_genres(prediction),
                             .probabilities = prediction.probabilities});
    }
    on_result(prediction, sections);
  };
  const std::vector<Path> paths = storage::find_music_files(request.paths, context.reporter);
  if (request.with_timeline) {
    model::predict_file_timelines(paths, models, context, collect);
  } else {
    model::predict_files(paths, models, context, collect);
  }
  return build_playlists(std::move(predictions), request.aliases, models, context);
}

}  // namespace genrekit::app
