#include <algorithm>
#include <numeric>

#include "app/explain_request.hpp"
#include "app/patterns.hpp"
#include "core/argmax.hpp"
#include "core/text.hpp"
#include "explain/attribution.hpp"
#include "learn/exemplars.hpp"

namespace genrekit::app {
namespace {

constexpr std::size_t neighbor_count = 5;

/// Returns the indices of the largest positive and negative effects, in descending order of effect.
learn::Indices select_top_effects(const std::vector<double>& effects, std::size_t top) {
  constexpr double min_effect = 0.005;  // A smaller effect would print as 0.00.
  const learn::Indices order = argsort_descending(effects);
  learn::Indices kept;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const double effect = effects[order[rank]];
    if ((rank < top && effect >= min_effect) ||
        (order.size() - rank <= (top + 1) / 2 && effect <= -min_effect)) {
      kept.push_back(order[rank]);
    }
  }
  return kept;
}

/// Returns text such as "12 times, from bar 5".
std::string describe_occurrences(const std::vector<midi::patterns::LocatedPattern>& patterns) {
  std::size_t count = 0;
  std::int64_t first_bar = INT64_MAX;
  for (const auto& pattern : patterns) {
    count += pattern.occurrences.size();
    first_bar = std::min(first_bar, pattern.occurrences.at(0).position.bar);
  }
  return std::format("{}, from bar {}", format_count(count, "time"), first_bar + 1);
}

/// Explains songs with one model, which must outlive this object.
class Explainer {
 public:
  Explainer(const model::Model& model, const ExplainRequest& request, const Context& context)
      : model_(model), request_(request), context_(context), weights_(find_token_weights(model)) {
    if (model::FeatureValues(model).names().empty()) return;
    if (!model.statistics)
      throw Error("the model stores no training statistics to use as a baseline; train it again");
    group_explainer_.emplace(model, *model.statistics, context.seed);
  }

  void explain(const features::MusicReader& file, explain::SongExplanation& song) const {
    const features::Analysis analysis = features::analyze_input(
        file.input(), features::make_feature_selector(model_.feature_union), context_);
    if (!analysis.features) throw Error("{}", analysis.message);
    if (std::ranges::binary_search(model_.training_hashes,
                                   features::identify_input(file.input(), context_).canonical_hash)) {
      context_.reporter.report_warning(
          std::format("{}: the model was trained on this song, so its prediction is not a test of the model",
                      song.prediction.path.string()));
    }
    const std::vector<model::RankedGenre>& ranked =
        song.prediction.subgenres.empty() ? song.prediction.genres : song.prediction.subgenres;
    const std::size_t genre = request_.genre.empty()
                                  ? std::ranges::find(model_.genres, ranked[0].label) - model_.genres.begin()
                                  : find_genre_index(model_, request_.genre);
    song.genre = *std::ranges::find(ranked, model_.genres[genre], &model::RankedGenre::label);
    if (group_explainer_) {
      add_group_attributions(song, analysis.features, genre);
    } else {
      add_token_attributions(file, song, std::get<Tokens>(*analysis.features), genre);
    }
    if (!model_.statistics) return;
    const model::TrainingStatistics& statistics = *model_.statistics;
    for (const auto [row, distance] :
         learn::find_nearest_exemplars(*model_.classifier, analysis.features, neighbor_count)) {
      Reader::expect_below("exemplar index", row, statistics.exemplar_names.size());
      song.nearest.push_back({statistics.exemplar_names[row],
                              learn::select_items(model_.genres, statistics.exemplar_genres[row]), distance});
    }
  }

 private:
  void add_group_attributions(explain::SongExplanation& song, const learn::Row& features,
                              std::size_t genre) const {
    const std::vector<explain::Attribution> attributions =
        group_explainer_.value().attribute_song(features, genre);
    std::vector<double> effects(attributions.size());
    std::ranges::transform(attributions, effects.begin(), &explain::Attribution::effect);
    song.baseline = "the average training song";
    song.total = std::accumulate(effects.begin(), effects.end(), 0.0);
    song.attributions = learn::select_items(attributions, select_top_effects(effects, request_.top));
  }

  [[nodiscard]] std::vector<double> compute_token_effects(const Tokens& tokens, std::size_t genre) const {
    if (!weights_) return explain::estimate_token_effects(model_, tokens, genre, context_.seed);
    std::vector<double> effects(tokens.keys.size());
    for (std::size_t i = 0; i < effects.size(); ++i)
      effects[i] = tokens.counts[i] * get_token_weight(*weights_, tokens.keys[i], genre);
    return effects;
  }

  void add_token_attributions(const features::MusicReader& file, explain::SongExplanation& song,
                              const Tokens& tokens, std::size_t genre) const {
    const std::vector<double> effects = compute_token_effects(tokens, genre);
    const learn::Indices top_indices = select_top_effects(effects, request_.top);
    song.baseline = weights_ ? "a song with none of its figures" : "the song without its commonest figures";
    song.total = std::accumulate(effects.begin(), effects.end(), 0.0);
    if (!model::uses_features(model_, "patterns")) {
      for (const std::size_t i : top_indices) {
        song.attributions.push_back({explain::describe_transition(tokens.keys[i]),
                                     format_count(static_cast<std::size_t>(tokens.counts[i]), "time"),
                                     effects[i],
                                     learn::undefined,
                                     {format_token(tokens.keys[i])}});
      }
      return;
    }
    const auto discovery = discover_patterns(file.score(), get_pattern_settings(model_));
    for (const std::size_t i : top_indices) {
      const auto found = locate_token(file.score(), discovery, tokens.keys[i]);
      if (found.empty()) throw Error("{}: changed while it was being read", song.prediction.path.string());
      song.attributions.push_back({explain::describe_pattern(found.front()),
                                   describe_occurrences(found),
                                   effects[i],
                                   learn::undefined,
                                   {format_token(tokens.keys[i])},
                                   found});
    }
  }

  const model::Model& model_;
  const ExplainRequest& request_;
  const Context& context_;
  std::optional<TokenWeights> weights_;
  std::optional<explain::GroupAttributor> group_explainer_;
};

}  // namespace

std::variant<audio::SpectrogramOverview, midi::Score> load_overview(const Path& path) {
  const features::MusicReader file(path);
  if (file.modality() == features::Modality::midi) return file.score();
  return audio::compute_overview(path);
}

std::vector<explain::SongExplanation> explain_songs(const ExplainRequest& request, const Context& context) {
  return explain_songs(request.inputs.paths, request, open_models({request.model}), context);
}

std::vector<explain::SongExplanation> explain_songs(const InputList& inputs, const ExplainRequest& request,
                                                    const model::ModelSelector& model_for,
                                                    const Context& context) {
  std::vector<explain::SongExplanation> songs;
  model::predict_files(inputs, model_for, context,
                       [&](const model::Prediction& prediction) { songs.push_back({prediction}); });

  std::map<features::Modality, Explainer> explainers;
  ProgressCounter progress(context, "Explaining", songs.size());
  for (std::size_t i = 0; i < songs.size(); ++i, progress.advance()) {
    if (songs[i].prediction.genres.empty()) continue;
    const features::MusicReader file(inputs[i]);
    explainers.try_emplace(file.modality(), model_for(file.modality()), request, context)
        .first->second.explain(file, songs[i]);
  }
  return songs;
}

}  // namespace genrekit::app
