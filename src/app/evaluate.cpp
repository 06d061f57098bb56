#include "app/evaluate.hpp"

#include <algorithm>
#include <set>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "dataset/duplicates.hpp"
#include "model/model_file.hpp"

namespace genrekit::app {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_sweep_values = 200;

evaluate::Sweep parse_sweep(const EvaluateRequest& request) {
  const std::string& text = request.sweep;
  if (text.empty()) return {};
  const std::size_t equals = text.find('=');
  evaluate::Sweep sweep{normalize_name(text.substr(0, equals)), split(text.substr(equals + 1), ',')};
  if (equals == std::string::npos || sweep.key.empty() || sweep.values.size() < 2)
    throw UsageError("sweep is '{}', expected KEY=a,b,c with at least two values", text);
  if (sweep.values.size() > max_sweep_values)
    throw UsageError("a sweep takes up to {} values, not {}", max_sweep_values, sweep.values.size());
  if (request.settings.contains(sweep.key))
    throw UsageError("setting '{}' is both set and swept; remove it from --set or --sweep", sweep.key);
  return sweep;
}

/// Returns the settings for each sweep value, or the unchanged settings if there is no sweep.
std::vector<features::Settings> expand_sweep(const features::Settings& settings,
                                             const evaluate::Sweep& sweep) {
  std::vector<features::Settings> variants(std::max<std::size_t>(sweep.values.size(), 1), settings);
  for (std::size_t i = 0; i < sweep.values.size(); ++i) variants[i][sweep.key] = sweep.values[i];
  return variants;
}

/// Skips duplicate specifications, which come from a repeated value or a method without the swept setting.
std::vector<model::PipelineSpec> make_pipeline_specs(const Names& methods,
                                                     const std::vector<features::Settings>& variants,
                                                     features::Modality modality) {
  std::vector<model::PipelineSpec> specs;
  std::set<std::pair<std::string, features::Settings>> seen;
  for (const std::string& method : methods) {
    for (const features::Settings& settings : variants) {
      model::PipelineSpec spec = model::make_pipeline_spec(method, modality, settings);
      if (seen.emplace(method, spec.settings).second) specs.push_back(std::move(spec));
    }
  }
  return specs;
}

std::vector<dataset::Song> list_requested_songs(const EvaluateRequest& request, const Context& context) {
  std::vector<dataset::Song> songs = dataset::list_labeled_songs(request.data, context);
  if (request.on_songs_listed) request.on_songs_listed(songs);
  return songs;
}

evaluate::Provenance make_provenance(const EvaluateRequest& request,
                                     const std::vector<dataset::Song>& songs) {
  std::uint64_t fingerprint = 0;
  for (const dataset::Song& song : songs) {
    fingerprint =
        hash_bytes(std::format("{}\n{}\n{}\n{}\n{}", song.content_hash.value_or(0), join(song.genres, "|"),
                               song.artist.value_or(""), song.held_out, song.fold),
                   fingerprint);
  }
  return {GENREKIT_VERSION, request.data.source, request.data.modality,
          fingerprint,      request.methods,     request.settings,
          request.model,    request.protocol,    request.data.min_songs};
}

evaluate::Evaluation evaluate_saved_model(const EvaluateRequest& request, const Context& context) {
  const evaluate::Protocol protocol = request.protocol.protocol;
  if (!request.methods.empty() || !request.settings.empty() || !request.sweep.empty() ||
      request.protocol.naive ||
      (protocol != evaluate::Protocol::automatic && protocol != evaluate::Protocol::re_substitution)) {
    throw UsageError(
        "--model evaluates an already fitted model, so it takes no method, settings, sweep or folds");
  }
  std::vector<dataset::Song> songs = list_requested_songs(request, context);
  const model::Model model =
      request.loaded_model != nullptr ? *request.loaded_model : model::load_model(request.model);
  const bool tests_held_out =
      protocol == evaluate::Protocol::automatic && std::ranges::any_of(songs, &dataset::Song::held_out);
  // Rows outside the test split are only used for leak detection, so their files may be missing.
  std::erase_if(songs, [&](const dataset::Song& song) {
    std::error_code ignored;
    return song.held_out != tests_held_out && (song.held_out || !exists(song.path, ignored));
  });
  if (const features::Modality modality = dataset::identify_songs(songs, request.data.modality, context);
      modality != model.feature_union.modality()) {
    throw Error("these songs are {}, and this model is for {}", features::name(modality),
                features::name(model.feature_union.modality()));
  }
  dataset::find_duplicates(songs, model.feature_union.modality(), context);
  evaluate::ModelTest test{{}, {}, protocol};
  for (const dataset::Song& song : songs) {
    if (song.held_out == tests_held_out) {
      test.songs.push_back(song);
    } else if (model.was_trained_on(song)) {
      test.training_songs.push_back(song);
    }
  }
  if (test.songs.empty())
    throw Error("none of the test songs is {}", features::name(model.feature_union.modality()));
  evaluate::Evaluation evaluation = evaluate::evaluate_model(model, test, request.detail, context);
  evaluation.provenance = make_provenance(request, songs);
  return evaluation;
}

evaluate::Evaluation evaluate_methods(const EvaluateRequest& request, const Context& context) {
  const evaluate::ProtocolOptions& protocol = request.protocol;
  if (protocol.naive && (protocol.ignore_groups || protocol.protocol == evaluate::Protocol::re_substitution))
    throw UsageError(
        "--naive is compared with a grouped score, so it cannot be combined with --ignore-artists or "
        "re-substitution");
  const Names methods = request.methods.empty() ? Names{"auto"} : request.methods;
  const evaluate::Sweep sweep = parse_sweep(request);
  const std::vector<features::Settings> variants = expand_sweep(request.settings, sweep);
  for (const features::Settings& settings : variants) model::validate_method_settings(methods, settings);
  std::vector<dataset::Song> listed = list_requested_songs(request, context);
  const FeatureStore* store = request.store;
  const dataset::Dataset identified = store != nullptr
                                          ? store->load_dataset(std::move(listed), request.data, context)
                                          : dataset::load_dataset(std::move(listed), request.data, context);
  const std::vector<dataset::Song>& songs = identified.songs;
  evaluate::ExperimentConfig config{make_pipeline_specs(methods, variants, identified.modality),
                                    sweep,
                                    protocol,
                                    {},
                                    request.fold_executor};
  if (store != nullptr)
    config.load_features = [&](const features::FeatureUnion& feature_union) {
      return store->get_analyses(songs, feature_union);
    };
  evaluate::Evaluation evaluation = evaluate::evaluate_pipelines(songs, config, request.detail, context);
  evaluation.provenance = make_provenance(request, songs);
  return evaluation;
}

}  // namespace

evaluate::Evaluation run_evaluation(const EvaluateRequest& request, const Context& context) {
  return request.model.empty() ? evaluate_methods(request, context) : evaluate_saved_model(request, context);
}

}  // namespace genrekit::app
