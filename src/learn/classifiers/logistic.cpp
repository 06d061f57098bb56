#include "learn/classifiers/logistic.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "learn/classifiers/gram.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

std::size_t count_columns(const Rows& rows) {
  constexpr std::size_t max_columns = 100'000'000;
  if (const auto* vector = std::get_if<Vector>(rows.front().get())) return vector->size();
  std::size_t columns = 0;
  for (const Row& row : rows) {
    const auto& keys = std::get<Tokens>(*row).keys;
    if (keys.empty()) continue;
    if (keys.back() >= max_columns) {
      throw Error("logistic regression accepts token keys below {}, not {}; add a vocabulary transform",
                  max_columns, keys.back());
    }
    columns = std::max(columns, keys.back() + 1);
  }
  return columns;
}

/// Returns dual coefficients of shape (rows, classes). They are 0 for a class with constant targets.
std::vector<std::vector<double>> solve_classes(const TrainingSet& training, std::size_t columns,
                                               const LogisticSettings& settings) {
  const std::size_t rows = training.rows.size();
  const auto members = group_rows_by_class(training.labels);
  Indices active_classes = find_present_classes(training.labels);
  std::erase_if(active_classes, [&](std::size_t label) { return members[label].size() == rows; });

  const GramOperator gram(training.rows, columns);
  std::vector<std::vector<double>> dual_coefficients(rows, std::vector<double>(members.size()));
  parallel_ranges(active_classes.size(), lane_count, [&](std::size_t first, std::size_t count) {
    RowLanes signed_costs(rows);
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Indices& positives = members[active_classes[first + lane]];
      const double fraction = static_cast<double>(positives.size()) / static_cast<double>(rows);
      for (Lanes& costs : signed_costs)
        costs[lane] = -settings.cost / (settings.balanced ? 2 * (1 - fraction) : 1);
      for (const std::size_t i : positives)
        signed_costs[i][lane] = settings.cost / (settings.balanced ? 2 * fraction : 1);
    }
    const RowLanes solved = solve_logistic(gram, signed_costs, settings.tolerance);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t lane = 0; lane < count; ++lane)
        dual_coefficients[i][active_classes[first + lane]] = solved[i][lane];
    }
  });
  return dual_coefficients;
}

/// Returns transpose(X) * dual_coefficients. Large terms cancel, so each band of columns is summed in double.
Matrix combine_rows(const Rows& rows, std::size_t columns,
                    const std::vector<std::vector<double>>& dual_coefficients) {
  constexpr std::size_t band = 1U << 16U;
  const std::size_t classes = dual_coefficients.front().size();
  Matrix weights(columns, classes);
  parallel_ranges(columns, band, [&](std::size_t first, std::size_t count) {
    std::vector<double> sums(count * classes);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for_each_entry(*rows[i], first, first + count, [&](std::size_t column, double value) {
        double* sum = &sums[(column - first) * classes];
        for (std::size_t label = 0; label < classes; ++label)
          sum[label] += value * dual_coefficients[i][label];
      });
    }
    std::ranges::copy(sums, &weights(first, 0));
  });
  return weights;
}

FittedClassifier fit_logistic(const TrainingSet& training, const LogisticSettings& settings) {
  const std::size_t columns = count_columns(training.rows);
  const auto dual_coefficients = solve_classes(training, columns, settings);
  const Indices sizes = training.labels.count_class_sizes();
  Vector biases(sizes.size());
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    double bias = 0;
    for (const auto& row_coefficients : dual_coefficients) bias += row_coefficients[label];
    biases[label] = static_cast<float>(bias);
    if (sizes[label] == 0) biases[label] = negative_infinity;
    if (sizes[label] == training.rows.size()) biases[label] = -negative_infinity;
  }
  return std::make_shared<const LogisticRegression>(get_label_mode(training.labels),
                                                    combine_rows(training.rows, columns, dual_coefficients),
                                                    std::move(biases));
}

Estimator make_logistic(FeatureType input_type, const LogisticSettings& settings) {
  if (settings.cost <= 0 || !std::isfinite(settings.cost)) {
    throw UsageError("cost must be above 0, not {}", format_number(settings.cost));
  }
  if (!(settings.tolerance > 0))
    throw UsageError("tolerance must be above 0, not {}", format_number(settings.tolerance));
  return {"logistic regression", input_type, std::bind(fit_logistic, std::placeholders::_1, settings)};
}

double log_sigmoid(double log_odds) {
  return std::min(log_odds, 0.0) - std::log1p(std::exp(-std::abs(log_odds)));
}

}  // namespace

Matrix LogisticRegression::predict(const Rows& rows) const {
  Matrix scores(rows.size(), biases_.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    if (get_feature_type(*rows[i]) != FeatureType::tokens)
      check_column_count(get_features<Vector>(*rows[i]).size(), weights_.rows());
    std::vector<double> log_odds(biases_.begin(), biases_.end());
    for_each_entry(*rows[i], 0, weights_.rows(), [&](std::size_t column, double value) {
      for (std::size_t label = 0; label < log_odds.size(); ++label)
        log_odds[label] += value * weights_(column, label);
    });
    std::ranges::transform(log_odds, scores.row(i).begin(), log_sigmoid);
  });
  if (label_mode_ == LabelMode::single_label) return softmax(std::move(scores));
  for (float& score : scores.values()) score = std::exp(score);
  return scores;
}

void LogisticRegression::save(Writer& writer) const {
  writer.write(label_mode_);
  writer.write(weights_);
  writer.write(biases_);
}

std::vector<std::string> LogisticRegression::describe(const DisplayNames& names) const {
  constexpr std::size_t max_listed_columns = 10;
  std::vector<std::string> lines{
      std::format("Logistic regression on {} features, each class against the rest", weights_.rows())};
  for (std::size_t label = 0; label < biases_.size(); ++label) {
    std::vector<std::pair<float, std::size_t>> ranked;
    for (std::size_t column = 0; column < weights_.rows(); ++column) {
      if (weights_(column, label) > 0) ranked.emplace_back(-weights_(column, label), column);
    }
    const auto count = std::min(max_listed_columns, ranked.size());
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    std::string line = std::format("  most for {}:", get_class_name(names, label));
    for (std::size_t i = 0; i < count; ++i) {
      line += std::format("{} {} {:+.3f}", i > 0 ? "," : "", get_column_name(names, ranked[i].second),
                          -ranked[i].first);
    }
    if (count > 0) lines.push_back(std::move(line));
  }
  return lines;
}

Estimator make_dense_logistic(LogisticSettings settings) {
  return make_logistic(FeatureType::vector, settings);
}

Estimator make_sparse_logistic(LogisticSettings settings) {
  return make_logistic(FeatureType::tokens, settings);
}

FittedClassifier load_logistic(Reader& reader) {
  const LabelMode label_mode = read_label_mode(reader);
  auto weights = reader.read<Matrix>();
  auto biases = reader.read<Vector>();
  Reader::expect_at_least("the bias count", biases.size(), 1);
  Reader::expect_equal("the weight column count", weights.columns(), biases.size());
  return std::make_shared<const LogisticRegression>(label_mode, std::move(weights), std::move(biases));
}

}  // namespace genrekit::learn
