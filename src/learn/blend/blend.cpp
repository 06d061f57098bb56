#include "learn/blend/blend.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels.hpp"
#include "learn/blend/blend_classifier.hpp"
#include "learn/blend/calibration.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

constexpr std::array linear_shrinkages{0.5e-3F, 2e-3F, 8e-3F};
constexpr std::array kernel_shrinkages{0.2e-3F, 2e-3F};

/// Folds need no refitting. With this many, held-out scores are as confident as the final classifier's.
constexpr std::size_t fold_count = 50;

HeldOutScores collect_held_out_scores(const std::vector<Scorer>& scorers, const Labels& labels,
                                      const std::vector<Split>& splits) {
  HeldOutScores held_out{{}, Matrix(labels.row_classes.size(), labels.class_count), labels};
  for (const Scorer& scorer : scorers) held_out.scores.push_back(scorer.held_out);
  for (const Split& split : splits) {
    const Indices sizes = labels.select_rows(split.train).count_class_sizes();
    for (const std::size_t row : split.test) {
      std::ranges::transform(sizes, held_out.trained_mask.row(row).begin(),
                             [](std::size_t size) { return size > 0 ? 1 : 0; });
    }
  }
  return held_out;
}

Matrix compute_held_out_probabilities(const HeldOutScores& held_out, const Calibration& calibration,
                                      const Vector& biases) {
  const Vector& weights = calibration.weights;
  Matrix log_odds(held_out.trained_mask.rows(), biases.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    add_scaled(log_odds.values(), weights[i], held_out.scores[i].values());
  for (std::size_t row = 0; row < log_odds.rows(); ++row) {
    for (std::size_t label = 0; label < biases.size(); ++label)
      log_odds(row, label) =
          held_out.trained_mask(row, label) > 0 ? log_odds(row, label) + biases[label] : negative_infinity;
  }
  return calibration.link.compute_probabilities(std::move(log_odds));
}

Matrix compute_held_out_distances(Matrix distances, const std::vector<Indices>& members,
                                  const std::vector<Split>& splits) {
  for (const Split& split : splits) {
    for (const std::size_t row : split.test) {
      for (const std::size_t other : split.test) distances(row, other) = INFINITY;
    }
  }
  return compute_class_distances(distances, members);
}

Discriminant sum_discriminants(std::span<const Scorer> scorers, std::span<const float> weights) {
  Discriminant sum;
  for (std::size_t i = 0; i < scorers.size(); ++i) sum.accumulate_scaled(weights[i], scorers[i].fitted);
  return sum;
}

Vector compute_biases(const Calibration& calibration, const Labels& labels, const BlendSettings& settings) {
  Vector biases = compute_log_prior(labels);
  for (std::size_t label = 0; label < biases.size(); ++label) {
    if (std::isfinite(biases[label])) biases[label] *= static_cast<float>(1 - settings.balance);
    biases[label] += calibration.biases[label];
  }
  return biases;
}

FittedClassifier fit_blend(const TrainingSet& training, const BlendSettings& settings) {
  Scaling scaling = Scaling::fit_standard(stack_rows(training.rows));
  Indices sampled = select_landmark_rows(training.labels, training.seed);
  const TrainingSet sample = training.select_rows(sampled);
  const auto [splits, is_grouped] = make_inner_folds(sample, fold_count);

  const Matrix inputs = standardize_and_clip(scaling, sample.rows);
  Landmarks landmarks(inputs);
  std::vector<Indices> members = group_rows_by_class(sample.labels);
  Matrix distances = landmarks.compute_distances(inputs);
  Matrix distances_to_classes = compute_held_out_distances(distances, members, splits);
  std::vector<Scorer> scorers = fit_linear_scorers(inputs, sample.labels, linear_shrinkages, splits);
  const std::size_t linear_count = scorers.size();
  std::ranges::move(fit_kernel_scorers(Landmarks::apply_kernel(std::move(distances)), sample.labels,
                                       kernel_shrinkages, splits),
                    std::back_inserter(scorers));

  const HeldOutScores held_out = collect_held_out_scores(scorers, sample.labels, splits);
  const Calibration calibration = fit_calibration(held_out);
  const std::span weights(calibration.weights);
  const Vector biases = compute_biases(calibration, training.labels, settings);
  Discriminant kernel =
      sum_discriminants(std::span(scorers).subspan(linear_count), weights.subspan(linear_count));
  if (sampled.size() < training.rows.size())
    scorers = fit_linear_scorers(standardize_and_clip(scaling, training.rows), training.labels,
                                 linear_shrinkages, {});
  Discriminant linear = sum_discriminants(std::span(scorers).first(linear_count), weights);
  add_scaled(linear.biases, 1, biases);

  OutOfFoldPredictions out_of_fold{
      std::move(sampled),
      {compute_held_out_probabilities(held_out, calibration, biases), std::move(distances_to_classes)},
      is_grouped};
  return std::make_shared<const BlendClassifier>(BlendClassifier::Parameters{
      calibration.link, std::move(scaling), std::move(landmarks), std::move(linear), std::move(kernel),
      std::move(members), std::move(out_of_fold)});
}

}  // namespace

Estimator make_blend(BlendSettings settings) {
  return {"blend", FeatureType::vector,
          [settings](const TrainingSet& training) { return fit_blend(training, settings); }};
}

}  // namespace genrekit::learn
