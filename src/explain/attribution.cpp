#include "explain/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "core/argmax.hpp"
#include "learn/shapley.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::explain {
namespace {

/// k-NN and trees return probabilities of 0 and 1, whose log-odds would be infinite.
constexpr double min_probability = 1e-4;

std::vector<double> compute_log_odds(const Matrix& probabilities, std::size_t genre) {
  std::vector<double> scores(probabilities.rows());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double probability = probabilities(i, genre);
    scores[i] = std::log((probability + min_probability) / (1 - probability + min_probability));
  }
  return scores;
}

/// Describes a feature group from the signed mean and the root mean square of its z-scores.
std::string describe_deviation(double signed_score, double rms_score) {
  if (std::abs(signed_score) < std::max(0.1, 0.4 * rms_score))
    return rms_score < 0.1 ? "near the usual" : rms_score < 0.5 ? "a little unusual" : "unusual";
  const char* degree = std::abs(signed_score) < 0.5   ? "a little "
                       : std::abs(signed_score) < 1.5 ? ""
                                                      : "far ";
  return std::format("{}{} than usual", degree, signed_score > 0 ? "more" : "less");
}

}  // namespace

GroupAttributor::GroupAttributor(const model::Model& model, const model::TrainingStatistics& statistics,
                                 std::uint64_t seed)
    : model_(model),
      statistics_(statistics),
      seed_(seed),
      feature_values_(model),
      groups_(make_feature_labels(feature_values_.names(), model.feature_union.modality()).groups) {}

std::vector<Attribution> GroupAttributor::describe_groups(std::span<const float> values) const {
  std::vector<Attribution> attributions;
  for (const FeatureGroup& group : groups_) {
    double signed_score = 0;
    double squares = 0;
    bool is_absent = true;
    for (std::size_t i = 0; i < group.columns.size(); ++i) {
      const std::size_t column = group.columns[i];
      const float deviation = statistics_.deviations[column];
      const double score = deviation > 0 ? (values[column] - statistics_.means[column]) / deviation : 0;
      signed_score += group.directions[i] * score;
      squares += score * score;
      is_absent = is_absent && values[column] == 0 && group.directions[i] > 0 && score <= 0;
    }
    const auto count = static_cast<double>(group.columns.size());
    const bool has_direction = group.directions.front() != 0;
    attributions.push_back(
        {group.label,
         is_absent ? "none" : describe_deviation(signed_score / count, std::sqrt(squares / count)),
         learn::undefined, has_direction ? signed_score / count : learn::undefined,
         learn::select_items(feature_values_.names(), group.columns)});
  }
  return attributions;
}

std::vector<Attribution> GroupAttributor::compute_attributions(std::span<const float> values,
                                                               const learn::Row& song, std::size_t genre,
                                                               std::size_t pair_count) const {
  const learn::PermutationScorer score_permutation = [&](const learn::Indices& order) {
    Vector current = statistics_.means;
    Matrix variants(1, current.size(), current);
    for (const std::size_t group : order) {
      for (const std::size_t column : groups_[group].columns) current[column] = values[column];
      variants.append_row(current);
    }
    const Matrix probabilities = feature_values_.predict(song, variants);
    Reader::expect_equal("the predicted class count", probabilities.columns(), model_.genres.size());
    return compute_log_odds(probabilities, genre);
  };
  const std::vector<double> effects =
      learn::estimate_shapley_values(groups_.size(), score_permutation, pair_count, seed_);
  std::vector<Attribution> attributions = describe_groups(values);
  for (std::size_t i = 0; i < attributions.size(); ++i) attributions[i].effect = effects[i];
  return attributions;
}

std::vector<Attribution> GroupAttributor::attribute_song(const learn::Row& song, std::size_t genre) const {
  constexpr std::size_t prediction_budget = 4000;
  const std::size_t pair_count =
      get_feature_type(*song) == FeatureType::frames  // Network inference is slow.
          ? 2
          : std::clamp<std::size_t>(prediction_budget / (2 * groups_.size()), 4, 64);
  return compute_attributions(feature_values_.compute_values(song), song, genre, pair_count);
}

std::vector<Attribution> GroupAttributor::attribute_genre(std::size_t genre) const {
  const std::span<const float> mean = statistics_.genre_means.row(genre);
  const bool has_effects = feature_values_.is_complete();
  std::vector<Attribution> attributions =
      has_effects ? compute_attributions(mean, nullptr, genre, 2) : describe_groups(mean);
  const auto strength = [&](const Attribution& attribution) {
    return has_effects ? attribution.effect : std::abs(attribution.z_score);
  };
  std::erase_if(attributions, [&](const Attribution& attribution) { return !(strength(attribution) > 0); });
  std::ranges::stable_sort(attributions, std::greater(), strength);
  return attributions;
}

std::vector<double> estimate_token_effects(const model::Model& model, const Tokens& song, std::size_t genre,
                                           std::uint64_t seed) {
  constexpr std::size_t max_attributed_tokens = 40;
  constexpr std::size_t pair_count = 8;
  learn::Indices frequent_tokens = argsort_descending(song.counts);
  frequent_tokens.resize(std::min(frequent_tokens.size(), max_attributed_tokens));
  const learn::PermutationScorer score_permutation = [&](const learn::Indices& order) {
    Tokens current = song;
    for (const std::size_t token : frequent_tokens) current.counts[token] = 0;
    learn::Rows variants{learn::make_row(current)};
    for (const std::size_t token : learn::select_items(frequent_tokens, order)) {
      current.counts[token] = song.counts[token];
      variants.push_back(learn::make_row(current));
    }
    return compute_log_odds(model.classifier->predict(variants), genre);
  };
  const std::vector<double> values =
      learn::estimate_shapley_values(frequent_tokens.size(), score_permutation, pair_count, seed);
  std::vector<double> effects(song.keys.size());
  for (std::size_t i = 0; i < values.size(); ++i) effects[frequent_tokens[i]] = values[i];
  return effects;
}

}  // namespace genrekit::explain
