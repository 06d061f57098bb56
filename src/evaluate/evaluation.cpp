#include "evaluate/evaluation.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/text.hpp"
#include "evaluate/cross_validator.hpp"
#include "model/prediction.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;
using learn::Split;

class Stopwatch {
 public:
  Seconds lap() {
    const auto before = std::exchange(start_, std::chrono::steady_clock::now());
    return Seconds(std::chrono::duration<double>(start_ - before).count());
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

SongFeatures collect_features(const std::vector<features::Analysis>& analyses) {
  SongFeatures features;
  for (const features::Analysis& analysis : analyses) {
    features.rows.push_back(analysis.features);
    features.statuses.push_back(analysis.status);
  }
  return features;
}

/// Groups the pipeline indices by extractors, so that only one feature set is in memory at a time.
std::vector<Indices> group_by_extractors(const std::vector<model::PipelineSpec>& pipelines) {
  const auto is_same_extractor = [](const features::Extractor& a, const features::Extractor& b) {
    return a.set == b.set && a.options.settings() == b.options.settings();
  };
  std::vector<Indices> batches;
  for (std::size_t i = 0; i < pipelines.size(); ++i) {
    const auto batch = std::ranges::find_if(batches, [&](const Indices& members) {
      return std::ranges::equal(pipelines[members.front()].feature_union.extractors(),
                                pipelines[i].feature_union.extractors(), is_same_extractor);
    });
    (batch == batches.end() ? batches.emplace_back() : *batch).push_back(i);
  }
  return batches;
}

/// Selects the pairs to test independently of the scores: each method against the others and the majority
/// baseline, and each later sweep value against the method's first.
std::vector<std::pair<const MethodResult*, const MethodResult*>> select_comparison_pairs(
    const Evaluation& evaluation) {
  std::vector<std::pair<const MethodResult*, const MethodResult*>> pairs;
  std::vector<const MethodResult*> references;
  for (const MethodResult& method_result : evaluation.method_results) {
    if (!references.empty() && references.back()->name == method_result.name) {
      pairs.emplace_back(&method_result, references.back());
    } else {
      for (const MethodResult* earlier : references) pairs.emplace_back(earlier, &method_result);
      references.push_back(&method_result);
    }
  }
  for (const MethodResult* first : references) pairs.emplace_back(first, &evaluation.majority_baseline);
  return pairs;
}

std::vector<Comparison> compare_methods(const Evaluation& evaluation) {
  std::vector<Comparison> comparisons;
  std::vector<double> p_values;
  for (const auto& [first, second] : select_comparison_pairs(evaluation)) {
    const auto [accuracy, macro_f1] =
        learn::run_paired_test(evaluation.labels, first->predictions.labels, second->predictions.labels,
                               evaluation.groups, evaluation.seed);
    comparisons.push_back({first->title, second->title, "accuracy", accuracy});
    comparisons.push_back({first->title, second->title, "macro_f1", macro_f1});
    p_values.insert(p_values.end(), {accuracy.p_value, macro_f1.p_value});
  }
  p_values = learn::apply_holm_correction(p_values);
  for (std::size_t i = 0; i < p_values.size(); ++i) comparisons[i].corrected_p = p_values[i];
  return comparisons;
}

/// Evaluates pipelines on the splits of one plan.
class PlanRunner {
 public:
  PlanRunner(SplitPlan plan, const std::vector<dataset::Song>& songs, const learn::Labels& labels,
             std::vector<SplitLeak> leaks, const Context& context)
      : description_(std::move(plan.description)),
        groups_(std::move(plan.groups)),
        labels_(labels),
        context_(context),
        validator_(songs, labels, std::move(plan.splits), std::move(leaks), context) {}

  [[nodiscard]] const std::string& description() const { return description_; }

  [[nodiscard]] Evaluation start() const {
    return validator_.initialize_evaluation(
        [&](const Split& split) { return labels_.select_rows(split.train).count_class_sizes(); });
  }

  [[nodiscard]] MethodResult run(const model::PipelineSpec& pipeline, const ExperimentConfig& config,
                                 const SongFeatures& features) const {
    const learn::TrainingSet dataset{features.rows, labels_, groups_, context_.seed, &context_.reporter};
    const auto predict = [&](const std::vector<Split>& splits, ProgressCounter& progress) {
      return config.executor
                 ? predict_folds_remotely(splits, pipeline, dataset, config.executor)
                 : predict_folds(splits, dataset.rows, make_fit_function(pipeline, dataset), progress);
    };
    const std::string& swept_key = config.sweep.key;
    const auto swept = pipeline.settings.find(swept_key);
    const bool is_swept = swept != pipeline.settings.end();
    MethodResult method_result = validator_.evaluate_method(
        {is_swept ? std::format("{} {}={}", pipeline.method, swept_key, swept->second) : pipeline.method,
         predict, labels_.multi_label ? learn::select_multi_label : learn::select_single_label},
        features);
    method_result.name = pipeline.method;
    method_result.settings = pipeline.settings;
    if (is_swept) method_result.sweep_value = swept->second;
    return method_result;
  }

 private:
  std::string description_;
  Indices groups_;
  const learn::Labels& labels_;
  const Context& context_;
  CrossValidator validator_;
};

std::vector<SplitLeak> find_training_leaks(const ModelTest& test) {
  std::vector<dataset::Song> combined = test.songs;
  Split split{{}, learn::make_index_range(combined.size())};
  for (const dataset::Song& song : test.training_songs) {
    split.train.push_back(combined.size());
    combined.push_back(song);
  }
  return find_split_leaks(combined, {split});
}

}  // namespace

Evaluation evaluate_pipelines(const std::vector<dataset::Song>& songs, const ExperimentConfig& config,
                              Detail detail, const Context& context) {
  const dataset::LabelEncoding encoding = dataset::encode_labels(songs);
  const learn::Labels& labels = encoding.labels;
  const Protocol protocol = config.protocol.protocol;
  SplitPlan plan = make_split_plan(songs, labels, config.protocol, context);
  std::optional<PlanRunner> naive;
  if (config.protocol.naive)
    naive.emplace(make_naive_plan(plan, labels, protocol, context.seed), songs, labels,
                  std::vector<SplitLeak>(), context);
  std::vector<SplitLeak> leaks;
  if (protocol != Protocol::re_substitution) leaks = find_split_leaks(songs, plan.splits);
  const PlanRunner runner(std::move(plan), songs, labels, std::move(leaks), context);

  Evaluation result = runner.start();
  result.protocol = runner.description();
  if (naive) result.naive_protocol = naive->description();
  result.sweep = config.sweep;
  result.genres = encoding.genres;
  result.method_results.resize(config.pipelines.size());
  for (const Indices& batch : group_by_extractors(config.pipelines)) {
    Stopwatch stopwatch;
    const features::FeatureUnion& feature_union = config.pipelines[batch.front()].feature_union;
    const SongFeatures features =
        collect_features(config.load_features ? config.load_features(feature_union)
                                              : dataset::analyze_songs(songs, feature_union, context));
    Seconds extraction_time = stopwatch.lap();
    for (const std::size_t i : batch) {
      stopwatch.lap();
      MethodResult& method_result = result.method_results[i] =
          runner.run(config.pipelines[i], config, features);
      method_result.timing = {std::exchange(extraction_time, {}), stopwatch.lap()};
      if (naive) method_result.naive = naive->run(config.pipelines[i], config, features).metrics;
    }
    if (detail == Detail::with_projections && batch.front() == 0)
      result.projections = compute_projections(songs, labels, features.rows, context);
  }
  result.comparisons = compare_methods(result);
  return result;
}

Evaluation evaluate_model(const model::Model& model, const ModelTest& test, Detail detail,
                          const Context& context) {
  const std::vector<dataset::Song>& songs = test.songs;
  const auto is_seen = [&](const dataset::Song& song) { return model.was_trained_on(song); };
  const auto seen_count = std::ranges::count_if(songs, is_seen);
  if (seen_count > 0 && test.protocol != Protocol::re_substitution) {
    throw Error(
        "the model was trained on {} of these {} (such as {}), which would inflate its score; test it on "
        "other "
        "songs, or ask for --protocol re-substitution",
        seen_count, format_count(songs.size(), "song"), std::ranges::find_if(songs, is_seen)->path.string());
  }
  const dataset::LabelEncoding encoding = dataset::encode_labels(songs, model.genres);
  if (encoding.genres.size() > model.genres.size()) {
    context.reporter.report_warning(
        "the model cannot answer these genres, so their songs count as wrong: " +
        join({encoding.genres.begin() + std::ssize(model.genres), encoding.genres.end()}, ", "));
  }
  const CrossValidator validator(songs, encoding.labels, {{{}, learn::make_index_range(songs.size())}},
                                 find_training_leaks(test), context);
  Evaluation result = validator.initialize_evaluation([&](const Split&) { return model.genre_song_counts; });
  result.protocol =
      seen_count > 0 ? "re-substitution, which is optimistically biased" : "a fitted model on unseen songs";
  result.genres = encoding.genres;

  Stopwatch stopwatch;
  const std::vector<features::Analysis> analyses =
      dataset::analyze_songs(songs, model.feature_union, context);
  SongFeatures features = collect_features(analyses);
  const Seconds extraction_time = stopwatch.lap();
  const std::vector<model::Prediction> predictions =
      model::predict_analyses(analyses, model::make_model_selector(model));
  for (std::size_t song = 0; song < songs.size(); ++song) {
    if (!predictions[song].genres.empty()) continue;
    features.statuses[song] = predictions[song].status;
    features.rows[song] = nullptr;
  }
  const auto predict = [&](const std::vector<Split>& splits, ProgressCounter& progress) {
    return predict_folds(splits, features.rows, [&](const Indices&) { return model.classifier; }, progress);
  };
  MethodResult& method_result = result.method_results.emplace_back(validator.evaluate_method(
      {model.method, predict, model.multi_label ? learn::select_multi_label : learn::select_single_label},
      features));
  method_result.timing = {extraction_time, stopwatch.lap()};
  method_result.settings = model.settings;
  if (detail == Detail::with_projections)
    result.projections = compute_projections(songs, encoding.labels, features.rows, context);
  result.comparisons = compare_methods(result);
  return result;
}

}  // namespace genrekit::evaluate
