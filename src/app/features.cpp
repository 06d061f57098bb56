#include "app/features.hpp"

#include <algorithm>
#include <set>

#include "dataset/genres.hpp"
#include "dataset/input_songs.hpp"
#include "features/extractor.hpp"
#include "model/model_file.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {
namespace {

std::vector<dataset::Song> list_input_songs(const FeaturesRequest& request, const Context& context) {
  std::vector<dataset::Song> songs;
  for (const Path& path : request.paths) {
    if (request.directory_labels || dataset::is_label_table(path)) {
      for (dataset::Song& song : dataset::list_input_songs({{path}}, context))
        songs.push_back(std::move(song));
    } else {
      for (Path& file : storage::find_music_files({path}, context.reporter))
        songs.emplace_back().path = std::move(file);
    }
  }
  dataset::merge_spellings(songs);
  return songs;
}

/// The part of a column name that no setting changes: "mfcc." for "mfcc.12_mean", "flux" for "flux_mean".
std::string get_column_family(std::string_view column) {
  if (const std::size_t dot = column.find('.'); dot != std::string_view::npos)
    column = column.substr(0, dot + 1);
  for (const std::string_view suffix : {"_log_deviation", "_mean", "_deviation", "_normalised_variance"}) {
    if (column.ends_with(suffix)) column.remove_suffix(suffix.size());
  }
  std::string family(column);
  std::erase_if(family, [](char character) { return character >= '0' && character <= '9'; });
  return family;
}

std::set<std::string> list_column_families() {
  std::set<std::string> families{"mean.", "covariance.", "pca_", "lda_", "log-mel."};
  for (const features::FeatureSet& set : features::get_feature_sets()) {
    if (set.name == "embedding") continue;  // Listing its columns would download the encoder.
    for (const std::string& column : FeatureSource({set.name}, set.modality, {}).columns())
      families.insert(get_column_family(column));
  }
  return families;
}

}  // namespace

bool is_feature_column(std::string_view column) {
  static const std::set<std::string> families = list_column_families();
  const bool is_token =
      column.size() == 16 && column.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_token || column.starts_with("encoder-") || column.contains('>') ||
         families.contains(get_column_family(column));
}

FeatureSelection select_features(const FeaturesRequest& request, const Context& context) {
  std::optional<model::Model> model;
  if (!request.model.empty()) {
    if (!request.names.empty() || !request.settings.empty()) {
      throw UsageError(
          "--model cannot be combined with --features or --set, because a model fixes its own features");
    }
    model = model::load_model(request.model);
  }
  std::vector<dataset::Song> songs = list_input_songs(request, context);
  std::vector<Path> paths;
  paths.reserve(songs.size());
  for (const dataset::Song& song : songs) paths.push_back(song.path);
  FeatureSource source =
      model ? FeatureSource(*model)
            : FeatureSource(request.names, infer_modality(request.names, paths), request.settings);

  std::vector<std::string> all_genres;
  if (std::ranges::any_of(songs, [](const dataset::Song& song) { return !song.genres.empty(); })) {
    // Use the model's class indices and spellings, so that exports of different songs are consistent.
    auto [genres, labels] = dataset::encode_labels(songs, model ? model->genres : std::vector<std::string>());
    for (std::size_t i = 0; i < songs.size(); ++i)
      songs[i].genres = learn::select_items(genres, labels.row_classes[i]);
    all_genres = std::move(genres);
  }
  return {.songs = std::move(songs),
          .paths = std::move(paths),
          .genres = std::move(all_genres),
          .source = std::move(source)};
}

}  // namespace genrekit::app
