#include "model/prediction.hpp"

#include <algorithm>
#include <utility>

#include "core/argmax.hpp"
#include "model/abstention.hpp"
#include "model/music_detector.hpp"

namespace genrekit::model {
namespace {

std::vector<RankedGenre> rank_genres(const std::vector<std::string>& labels,
                                     std::span<const float> probabilities, const Model& model) {
  Reader::expect_equal("probability count", probabilities.size(), labels.size());
  for (const float value : probabilities)
    Reader::expect(value >= 0 && value < 1.001F, "a probability is {}, expected 0 to 1", value);
  const std::size_t chosen = model.multi_label ? learn::select_multi_label(probabilities).size() : 0;
  std::vector<RankedGenre> genres;
  for (const std::size_t label : argsort_descending(probabilities))
    genres.push_back({labels[label], probabilities[label], genres.size() < chosen});
  return genres;
}

/// The fallback rule for a model whose precision was not measured.
bool is_confident_by_margin(const std::vector<RankedGenre>& genres, const Model& model) {
  constexpr float min_probability = 0.5F;
  constexpr float min_margin = 0.2F;  // With two genres the best always reaches `min_probability`.
  const float runner_up = model.multi_label || genres.size() < 2 ? 0 : genres[1].probability;
  return genres.front().probability >= min_probability &&
         genres.front().probability - runner_up >= min_margin;
}

/// Downgrades the status to `unsure`, and reverts a fallback to top-level genres.
void mark_unsure(Prediction& prediction, std::string reason) {
  if (!prediction.subgenres.empty()) prediction.genres = std::exchange(prediction.subgenres, {});
  prediction.status = Status::unsure;
  prediction.message = std::move(reason);
}

void apply_abstention(Prediction& prediction, const AbstentionPolicy& policy,
                      std::span<const float> distances, const MusicDetection& detection) {
  const std::size_t best = argmax(prediction.probabilities);
  if (prediction.status == Status::ok &&
      policy.compute_novelty_score(best, distances[best]) > policy.max_novelty_score)
    mark_unsure(prediction, "it is unlike the songs that the model learned from");
  if (policy.detector_exemptions[best] != 0) return;
  if (detection.outcome == MusicDetection::Outcome::uncertain)
    mark_unsure(prediction, "it may be " + detection.sound_class);
  if (detection.outcome == MusicDetection::Outcome::not_music)
    prediction = {{}, Status::not_music, "it sounds like " + detection.sound_class, {}, {}};
}

}  // namespace

Prediction predict_from_probabilities(const Model& model, std::span<const float> probabilities) {
  Prediction prediction{{}, Status::unsure, {}, {}, rank_genres(model.genres, probabilities, model)};
  prediction.probabilities.assign(probabilities.begin(), probabilities.end());
  if (model.precision == 0 ? is_confident_by_margin(prediction.genres, model)
                           : prediction.genres.front().probability >= model.abstention->min_probability) {
    prediction.status = Status::ok;
  } else if (model.precision > 0 && !model.abstention->parents.names.empty()) {
    const ParentGenres& parents = model.abstention->parents;
    std::vector<RankedGenre> parent_genres =
        rank_genres(parents.names, parents.aggregate_probabilities(probabilities), model);
    if (parent_genres.front().probability >= model.abstention->min_parent_probability) {
      prediction.subgenres = std::exchange(prediction.genres, std::move(parent_genres));
      prediction.status = Status::ok;
    }
  }
  if (prediction.status != Status::ok && model.precision > 0 && model.abstention->min_probability > 1)
    prediction.message = std::format("the model has not shown a precision of {:.3g}%", 100 * model.precision);
  return prediction;
}

std::vector<Prediction> predict_rows(const Model& model, const learn::Rows& rows) {
  const auto [probabilities, distances] = learn::predict_with_distances(*model.classifier, rows);
  const std::vector<MusicDetection> detections =
      model.abstention ? detect_music(model.feature_union, rows) : std::vector<MusicDetection>();
  std::vector<Prediction> predictions;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    predictions.push_back(predict_from_probabilities(model, probabilities.row(i)));
    if (model.abstention)
      apply_abstention(predictions.back(), *model.abstention, distances.row(i), detections[i]);
  }
  return predictions;
}

std::vector<Prediction> predict_analyses(const std::vector<features::Analysis>& analyses,
                                         const ModelSelector& select_model) {
  std::vector<Prediction> predictions;
  std::map<features::Modality, learn::Indices> songs_by_modality;
  for (std::size_t i = 0; i < analyses.size(); ++i) {
    predictions.push_back({{}, analyses[i].status, analyses[i].message, analyses[i].warnings, {}});
    if (analyses[i].features) songs_by_modality[analyses[i].modality].push_back(i);
  }
  for (const auto& [kind, songs] : songs_by_modality) {
    learn::Rows rows;
    for (const std::size_t song : songs) rows.push_back(analyses[song].features);
    std::vector<Prediction> results = predict_rows(select_model(kind), rows);
    for (std::size_t i = 0; i < songs.size(); ++i) {
      results[i].warnings = analyses[songs[i]].warnings;
      predictions[songs[i]] = std::move(results[i]);
    }
  }
  return predictions;
}

ModelSelector make_model_selector(const Model& model) {
  return [&model](features::Modality kind) -> const Model& {
    if (kind != model.feature_union.modality()) {
      throw Error("is {}, and this model is for {}", features::name(kind),
                  features::name(model.feature_union.modality()));
    }
    return model;
  };
}

void predict_files(const InputList& inputs, const ModelSelector& select_model, const Context& context,
                   const std::function<void(const Prediction&)>& on_result) {
  const features::FeatureUnionSelector select_features =
      [&](features::Modality kind) -> const features::FeatureUnion& {
    return select_model(kind).feature_union;
  };
  features::analyze_in_order(inputs, select_features, context, features::default_batch_size,
                             [&](std::size_t first, const std::vector<features::Analysis>& batch) {
                               std::vector<Prediction> results = predict_analyses(batch, select_model);
                               for (std::size_t i = 0; i < results.size(); ++i)
                                 results[i].path = inputs[first + i].name();
                               return [&, predictions = std::move(results)] {
                                 for (const Prediction& prediction : predictions) on_result(prediction);
                               };
                             });
}

}  // namespace genrekit::model
