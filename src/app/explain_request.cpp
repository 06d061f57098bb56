#include "app/explain_request.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "features/sets/patterns.hpp"

namespace genrekit::app {

bool is_song_request(const ExplainRequest& request) {
  const auto is_collection = [](const Path& path) {
    std::error_code ignored;
    return is_directory(path, ignored) || dataset::is_label_table(path);
  };
  const std::vector<Path>& paths = request.inputs.paths;
  if (std::ranges::all_of(paths, is_collection)) return false;
  if (std::ranges::any_of(paths, is_collection))
    throw UsageError(
        "PATH takes files to explain their genres, or directories and tables to explain a model; not both");
  return true;
}

std::size_t find_genre_index(const model::Model& model, const std::string& genre) {
  const auto found =
      std::ranges::find(model.genres, normalize_name(join(parse_genres(genre), "|")), normalize_name);
  if (found == model.genres.end())
    throw UsageError("the model has no genre '{}'; choose from: {}", genre, join(model.genres, ", "));
  return found - model.genres.begin();
}

std::optional<TokenWeights> find_token_weights(const model::Model& model) {
  const auto& transforms = model.classifier->transforms();
  if (transforms.size() != 1 || transforms[0]->output_type() != FeatureType::tokens ||
      model.classifier->find_estimator<learn::LogisticRegression>() == nullptr)
    return {};
  return TokenWeights(model);
}

double get_token_weight(const TokenWeights& columns, std::uint64_t token, std::size_t genre) {
  const auto column = columns.find_column(token);
  return column && *column < columns.weights().rows() ? columns.weights()(*column, genre) : 0;
}

midi::patterns::DiscoverySettings get_pattern_settings(const model::Model& model) {
  return features::make_discovery_settings(model.feature_union.extractors().front().options);
}

}  // namespace genrekit::app
