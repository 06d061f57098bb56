#include "model/model.hpp"

#include <algorithm>
#include <cmath>

#include "model/abstention.hpp"
#include "model/training_statistics.hpp"

namespace genrekit::model {

bool Model::was_trained_on(const dataset::Song& song) const {
  return song.content_hash && std::ranges::binary_search(training_hashes, song.canonical_hash);
}

Model Model::with_precision(double target) const {
  Model result = *this;
  if (target == 0) return result;
  if (std::isnan(target) || target < 0 || target >= 1)
    throw UsageError("precision is {}, expected a value between 0 and 1", target);
  if (precision == 0)
    throw UsageError("this model has no precision calibration; train it again with --precision");
  AbstentionPolicy policy = *abstention;
  policy.fit_thresholds(target);
  result.abstention = std::make_shared<const AbstentionPolicy>(std::move(policy));
  result.precision = target;
  return result;
}

std::vector<std::string> Model::describe() const {
  return classifier->describe({feature_union.columns(), genres});
}

Model train_model(std::vector<dataset::Song> songs, const std::vector<features::Analysis>& analyses,
                  const PipelineSpec& spec, const Context& context, double precision) {
  std::vector<dataset::Song> usable;
  learn::Rows rows;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (analyses[i].features) {
      usable.push_back(std::move(songs[i]));
      rows.push_back(analyses[i].features);
    } else if (analyses[i].status != Status::error) {
      context.reporter.report_warning(
          std::format("{}: left out: {}", songs[i].path.string(), analyses[i].message));
    }
  }
  return fit_model(std::move(usable), rows, spec, context, precision);
}

Model fit_model(std::vector<dataset::Song> songs, const learn::Rows& rows, const PipelineSpec& spec,
                const Context& context, double precision) {
  const learn::Rows kept_rows = learn::select_items(rows, dataset::drop_rare_genres(songs, context.reporter));
  auto [genres, labels] = dataset::encode_labels(songs);
  std::vector<std::uint64_t> contents;
  contents.reserve(songs.size());
  for (const dataset::Song& song : songs) contents.push_back(song.canonical_hash);
  std::ranges::sort(contents);

  ProgressCounter progress(context, "Learning", 1);
  const learn::TrainingSet training{kept_rows, labels, dataset::group_songs(songs), context.seed,
                                    &context.reporter};
  auto classifier = spec.estimator.fit(training);
  Model model{spec.method,        spec.settings,       context.seed,
              spec.feature_union, std::move(genres),   labels.count_class_sizes(),
              labels.multi_label, std::move(contents), std::move(classifier)};
  model.statistics =
      std::make_shared<const TrainingStatistics>(compute_training_statistics(model, songs, training));
  std::optional<learn::OutOfFoldPredictions> out_of_fold =
      learn::find_out_of_fold_predictions(*model.classifier);
  if (!out_of_fold && precision > 0) out_of_fold = learn::cross_val_predict(spec.estimator, training);
  if (out_of_fold) model.precision = default_precision;
  model.abstention =
      std::make_shared<const AbstentionPolicy>(fit_abstention_policy(model, songs, training, out_of_fold));
  progress.advance();
  return model.with_precision(precision);
}

}  // namespace genrekit::model
