#include "app/label_errors.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "model/abstention.hpp"

namespace genrekit::app {
namespace {

/// With a low target precision, a confident prediction can be little better than chance.
constexpr float min_error_probability = 0.6F;

/// A tag may name any level of a genre and omit its parents.
bool matches_tag(const std::string& tag, const std::string& genre) {
  const auto is_level_of = [](const std::string& genre_name, const std::string& hierarchy) {
    return std::ranges::any_of(split_levels(hierarchy),
                               [key = normalize_name(get_last_level(genre_name))](const std::string& level) {
                                 return normalize_name(level) == key;
                               });
  };
  return is_level_of(tag, genre) || is_level_of(genre, tag);
}

bool matches_tag(const std::vector<std::string>& tags, const std::string& genre) {
  return std::ranges::any_of(tags, [&](const std::string& tag) { return matches_tag(tag, genre); });
}

std::vector<model::RankedGenre> get_confident_genres(const model::Prediction& prediction,
                                                     const model::Model& model,
                                                     std::uint64_t canonical_hash) {
  if (const model::HeldOutPrediction* out_of_fold = model::find_held_out_prediction(model, canonical_hash)) {
    if (!model.abstention->is_confident(*out_of_fold)) return {};
    return {{model.genres.at(out_of_fold->genre), out_of_fold->probability}};
  }
  return get_accepted_genres(prediction);
}

}  // namespace

std::vector<model::RankedGenre> get_accepted_genres(const model::Prediction& prediction) {
  if (prediction.status != Status::ok) return {};
  const auto rest = std::find_if(prediction.genres.begin() + 1, prediction.genres.end(),
                                 [](const model::RankedGenre& genre) { return !genre.chosen; });
  return {prediction.genres.begin(), rest};
}

std::optional<float> score_label_error(const std::vector<std::string>& given,
                                       const model::Prediction& prediction, const model::Model& model,
                                       std::uint64_t canonical_hash) {
  const std::vector<model::RankedGenre> confident = get_confident_genres(prediction, model, canonical_hash);
  if (confident.empty() || confident.front().probability < min_error_probability) return {};
  if (std::ranges::any_of(confident,
                          [&](const model::RankedGenre& genre) { return matches_tag(given, genre.label); }))
    return {};
  if (std::ranges::none_of(model.genres, [&](const std::string& genre) { return matches_tag(given, genre); }))
    return {};
  return confident.front().probability;
}

}  // namespace genrekit::app
