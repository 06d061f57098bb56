#include "learn/blend/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels.hpp"
#include "learn/classifiers/lbfgs.hpp"
#include "learn/classifiers/softmax.hpp"

namespace genrekit::learn {
namespace {

constexpr float weight_penalty = 4;
constexpr float bias_penalty = 1;

/// Keeps the rows whose class was in their training fold, and masks classes with no such row. Otherwise a
/// single-artist class would appear only as a false positive and receive a large negative bias.
HeldOutScores select_testable_rows(HeldOutScores held_out) {
  const Labels& labels = held_out.labels;
  Indices rows;
  Vector seen(labels.class_count);
  for (std::size_t row = 0; row < labels.row_classes.size(); ++row) {
    for (const std::size_t label : labels.row_classes[row])
      seen[label] = std::max(seen[label], held_out.trained_mask(row, label));
    if (labels.multi_label || held_out.trained_mask(row, labels.row_classes[row].front()) > 0)
      rows.push_back(row);
  }
  for (Matrix& scores : held_out.scores) scores = select_rows(scores, rows);
  Matrix mask = select_rows(held_out.trained_mask, rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::ranges::transform(mask.row(row), seen, mask.row(row).begin(), std::multiplies());
  }
  return {std::move(held_out.scores), std::move(mask), labels.select_rows(rows)};
}

/// Scales the unmasked scores to a root mean square of 1, and returns the scale factor.
float standardize_scores(Matrix& scores, const HeldOutScores& held_out) {
  std::ranges::transform(scores.values(), held_out.trained_mask.values(), scores.values().begin(),
                         std::multiplies());
  const float squares = dot(scores.values(), scores.values());
  const float factor =
      squares > 1e-12F
          ? std::sqrt(dot(held_out.trained_mask.values(), held_out.trained_mask.values()) / squares)
          : 1;
  for (float& score : scores.values()) score *= factor;
  return factor;
}

/// Smooths the one-hot targets by the rule of succession, so that a few correct rows do not imply certainty.
Matrix make_soft_targets(const HeldOutScores& held_out) {
  const Labels& labels = held_out.labels;
  const float smoothing = 2.0F / static_cast<float>(labels.row_classes.size() + 2);
  Matrix targets(labels.row_classes.size(), labels.class_count);
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    const auto mask = held_out.trained_mask.row(row);
    add_scaled(targets.row(row), smoothing / (labels.multi_label ? 2 : dot(mask, mask)), mask);
    for (const std::size_t label : labels.row_classes[row])
      targets(row, label) += (1 - smoothing) * mask[label];
  }
  return targets;
}

}  // namespace

Vector compute_log_prior(const Labels& labels) {
  Vector prior;
  for (const std::size_t size : labels.count_class_sizes()) {
    prior.push_back(size == 0 ? negative_infinity
                              : std::log((size + 0.5F) / (labels.row_classes.size() + 0.5F)));
  }
  return prior;
}

Calibration fit_calibration(HeldOutScores held_out) {
  held_out = select_testable_rows(std::move(held_out));
  const std::size_t scorer_count = held_out.scores.size();
  const std::size_t class_count = held_out.labels.class_count;
  Vector scales;
  for (Matrix& scores : held_out.scores) scales.push_back(standardize_scores(scores, held_out));
  const Matrix targets = make_soft_targets(held_out);
  const Vector prior = compute_log_prior(held_out.labels);

  // Parameter layout: the square roots of the weights (which keeps the weights non-negative), the biases, the
  // logit of the link's coupling, and the link's offset.
  const std::size_t link_index = scorer_count + class_count;
  const auto make_link = [&](const Vector& parameters) {
    return LinkFunction{get_label_mode(held_out.labels), 1 / (1 + std::exp(-parameters[link_index])),
                        parameters[link_index + 1]};
  };
  const auto objective = [&](const Vector& parameters, Vector& gradient) {
    const auto roots = std::span(parameters).first(scorer_count);
    const auto biases = std::span(parameters).subspan(scorer_count, class_count);
    Matrix logits(targets.rows(), class_count);
    for (std::size_t i = 0; i < scorer_count; ++i)
      add_scaled(logits.values(), roots[i] * roots[i], held_out.scores[i].values());
    Vector offsets = prior;
    add_scaled(offsets, 1, biases);
    for (std::size_t row = 0; row < logits.rows(); ++row) add_scaled(logits.row(row), 1, offsets);
    std::ranges::transform(logits.values(), held_out.trained_mask.values(), logits.values().begin(),
                           [](float score, float mask) { return mask > 0 ? score : negative_infinity; });
    const LinkFunction link = make_link(parameters);
    const LinkFunction::Loss link_loss = link.compute_loss(logits, targets);
    double loss = link_loss.cross_entropy + bias_penalty * dot(biases, biases) / 2;

    gradient.assign(parameters.size(), 0);
    gradient[link_index] =
        static_cast<float>(link_loss.coupling_gradient) * link.coupling * (1 - link.coupling);
    gradient[link_index + 1] = static_cast<float>(link_loss.offset_gradient);
    const float mean_weight = dot(roots, roots) / static_cast<float>(scorer_count);
    for (std::size_t i = 0; i < scorer_count; ++i) {
      const float excess = roots[i] * roots[i] - mean_weight;
      loss += weight_penalty * excess * excess / 2;
      gradient[i] =
          2 * roots[i] * (dot(logits.values(), held_out.scores[i].values()) + weight_penalty * excess);
    }
    const auto bias_gradient = std::span(gradient).subspan(scorer_count, class_count);
    add_scaled(bias_gradient, bias_penalty, biases);
    for (std::size_t row = 0; row < logits.rows(); ++row) add_scaled(bias_gradient, 1, logits.row(row));
    return loss;
  };
  Vector parameters(scorer_count, std::sqrt(1.0F / static_cast<float>(scorer_count)));
  parameters.resize(link_index + 2);
  parameters = minimize_lbfgs(objective, std::move(parameters), 100);

  for (std::size_t i = 0; i < scorer_count; ++i) scales[i] *= parameters[i] * parameters[i];
  const auto biases = std::span(parameters).subspan(scorer_count, class_count);
  return {std::move(scales), Vector(biases.begin(), biases.end()), make_link(parameters)};
}

}  // namespace genrekit::learn
