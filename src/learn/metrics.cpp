#include "learn/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/argmax.hpp"

namespace genrekit::learn {
namespace {

double safe_divide(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

double compute_calibration_error(const Labels& truth, const Predictions& predictions) {
  std::array<double, 10> bin_gaps{};  // Confidence minus correctness, summed in each bin.
  double predicted_count = 0;
  for (std::size_t row = 0; row < predictions.labels.size(); ++row) {
    if (predictions.labels[row].empty()) continue;
    const std::size_t top_class = predictions.labels[row].front();
    const double confidence = predictions.probabilities(row, top_class);
    const auto bin = std::min(static_cast<std::size_t>(confidence * bin_gaps.size()), bin_gaps.size() - 1);
    bin_gaps[bin] += confidence - (std::ranges::contains(truth.row_classes[row], top_class) ? 1 : 0);
    ++predicted_count;
  }
  double total = 0;
  for (const double bin : bin_gaps) total += std::abs(bin);
  return predicted_count > 0 ? total / predicted_count : undefined;
}

void add_class_scores(Scores& scores, const Labels& truth, const Predictions& predictions) {
  const std::size_t rows = truth.row_classes.size();
  const Matrix by_class = transpose_matrix(predictions.probabilities.view());
  double total_true_positives = 0, total_support = 0, total_predicted = 0, present_count = 0, auc_sum = 0,
         auc_count = 0;
  for (std::size_t label = 0; label < truth.class_count; ++label) {
    ClassScores& class_scores = scores.classes.emplace_back();
    std::vector<bool> positive(rows);
    double true_positives = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      positive[row] = std::ranges::contains(truth.row_classes[row], label);
      const bool is_predicted = std::ranges::contains(predictions.labels[row], label);
      class_scores.support += positive[row] ? 1 : 0;
      class_scores.predicted_count += is_predicted ? 1 : 0;
      true_positives += positive[row] && is_predicted ? 1 : 0;
    }
    class_scores.precision = safe_divide(true_positives, class_scores.predicted_count);
    class_scores.recall = safe_divide(true_positives, class_scores.support);
    class_scores.f1 = safe_divide(2 * true_positives, class_scores.support + class_scores.predicted_count);
    class_scores.auc = compute_roc_auc(by_class.row(label), positive);
    total_true_positives += true_positives;
    total_support += class_scores.support;
    total_predicted += class_scores.predicted_count;
    present_count += class_scores.support + class_scores.predicted_count > 0 ? 1 : 0;
    scores.macro_f1 += class_scores.f1;
    scores.weighted_f1 += class_scores.f1 * class_scores.support;
    if (!std::isnan(class_scores.auc)) {
      auc_sum += class_scores.auc;
      ++auc_count;
    }
  }
  scores.macro_f1 = safe_divide(scores.macro_f1, present_count);
  scores.weighted_f1 = safe_divide(scores.weighted_f1, total_support);
  scores.micro_f1 = safe_divide(2 * total_true_positives, total_support + total_predicted);
  if (auc_count > 0) scores.macro_auc = auc_sum / auc_count;
}

}  // namespace

Indices select_single_label(std::span<const float> probabilities) { return {argmax(probabilities)}; }

Indices select_multi_label(std::span<const float> probabilities) {
  Indices order = argsort_descending(probabilities);
  const auto is_unlikely = [&](std::size_t label) { return probabilities[label] <= 0.5F; };
  order.erase(std::find_if(order.begin() + 1, order.end(), is_unlikely), order.end());
  return order;
}

Agreement compute_agreement(const ConfusionMatrix& counts) {
  const std::size_t size = counts.empty() ? 0 : counts.front().size();
  double total = 0;
  for (const Indices& row : counts) total += std::accumulate(row.begin(), row.end(), 0.0);
  if (total == 0) return {};
  std::vector<double> true_marginals(size), predicted_marginals(size);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      true_marginals[i] += counts[i][j] / total;
      predicted_marginals[j] += counts[i][j] / total;
    }
  }
  double observed = 0, theta3 = 0, theta4 = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    observed += counts[i][i] / total;
    theta3 += counts[i][i] / total * (true_marginals[i] + predicted_marginals[i]);
    for (std::size_t j = 0; j < size; ++j)
      theta4 += counts[i][j] / total * std::pow(true_marginals[j] + predicted_marginals[i], 2);
  }
  const auto inner_product = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  constexpr double epsilon = 1e-12;
  const double chance_agreement = inner_product(true_marginals, predicted_marginals);
  const double variance_product = (1 - inner_product(true_marginals, true_marginals)) *
                                  (1 - inner_product(predicted_marginals, predicted_marginals));
  Agreement result{.accuracy = observed,
                   .matthews = variance_product > epsilon
                                   ? (observed - chance_agreement) / std::sqrt(variance_product)
                                   : 0};
  if (const double max_gain = 1 - chance_agreement, error_rate = 1 - observed; max_gain > epsilon) {
    result.kappa = (observed - chance_agreement) / max_gain;
    result.kappa_variance =
        std::max(0.0, (observed * error_rate / std::pow(max_gain, 2) +
                       2 * error_rate * (2 * observed * chance_agreement - theta3) / std::pow(max_gain, 3) +
                       error_rate * error_rate * (theta4 - 4 * chance_agreement * chance_agreement) /
                           std::pow(max_gain, 4)) /
                          total);
  }
  return result;
}

std::string_view describe_kappa(double kappa) {
  if (std::isnan(kappa)) return "undefined";
  if (kappa <= 0) return "poor";
  if (kappa <= 0.2) return "slight";
  if (kappa <= 0.4) return "fair";
  if (kappa <= 0.6) return "moderate";
  if (kappa <= 0.8) return "substantial";
  return "almost perfect";
}

double compute_roc_auc(std::span<const float> scores, const std::vector<bool>& positive) {
  const Indices order = argsort_descending(scores);
  double positives = 0, negatives = 0, concordant_pairs = 0;
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    double tied_positives = 0;
    do {
      tied_positives += positive[order[last]] ? 1 : 0;
      ++last;
    } while (last < order.size() && scores[order[last]] == scores[order[first]]);
    const double tied_negatives = static_cast<double>(last - first) - tied_positives;
    concordant_pairs += tied_negatives * (positives + tied_positives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
  }
  return positives > 0 && negatives > 0 ? concordant_pairs / (positives * negatives) : undefined;
}

Scores compute_scores(const Labels& truth, const Predictions& predictions) {
  Scores scores;
  scores.confusion.assign(truth.class_count, Indices(truth.class_count + 1));
  for (std::size_t row = 0; row < truth.row_classes.size(); ++row) {
    const Indices& expected = truth.row_classes[row];
    const Indices& predicted = predictions.labels[row];
    const std::size_t top_class = predicted.empty() ? truth.class_count : predicted.front();
    scores.coverage += predicted.empty() ? 0 : 1;
    scores.accuracy += std::ranges::is_permutation(expected, predicted) ? 1 : 0;
    ++scores.confusion[std::ranges::contains(expected, top_class) ? top_class : expected.front()][top_class];
  }
  scores.coverage = safe_divide(scores.coverage, truth.row_classes.size());
  scores.accuracy = safe_divide(scores.accuracy, truth.row_classes.size());
  scores.agreement = compute_agreement(scores.confusion);
  scores.top_accuracy = scores.agreement.accuracy;
  scores.calibration_error = compute_calibration_error(truth, predictions);
  add_class_scores(scores, truth, predictions);
  return scores;
}

}  // namespace genrekit::learn
