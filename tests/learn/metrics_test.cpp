#include "learn/metrics.hpp"

#include <cmath>

#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

Scores score_reference_data(const Labels& truth, Indices (*select_labels)(std::span<const float>)) {
  Predictions predictions{load_reference("metric_probabilities"), {}};
  for (std::size_t row = 0; row < truth.row_classes.size(); ++row) {
    predictions.labels.push_back(select_labels(predictions.probabilities.row(row)));
  }
  return compute_scores(truth, predictions);
}

Matrix to_row_matrix(const std::vector<double>& values) {
  return {1, values.size(), Vector(values.begin(), values.end())};
}

TEST(Metrics, SingleLabelMatchesScikitLearn) {
  const Scores scores = score_reference_data(
      Labels::make_single_label(4, to_indices(load_reference("metric_classes").values())),
      select_single_label);
  EXPECT_TRUE(is_near(to_row_matrix({scores.accuracy, scores.micro_f1, scores.macro_f1, scores.weighted_f1,
                                     scores.macro_auc, scores.agreement.kappa, scores.agreement.matthews}),
                      load_reference("metrics_single"), 1e-5F));
}

TEST(Metrics, MultiLabelMatchesScikitLearn) {
  const Matrix indicators = load_reference("metric_indicators");
  Labels truth{4, std::vector<Indices>(indicators.rows()), true, {}};
  for (std::size_t cell = 0; cell < indicators.values().size(); ++cell) {
    if (indicators.values()[cell] > 0) truth.row_classes[cell / 4].push_back(cell % 4);
  }
  const Scores scores = score_reference_data(truth, select_multi_label);
  EXPECT_TRUE(is_near(to_row_matrix({scores.accuracy, scores.micro_f1, scores.macro_f1, scores.weighted_f1,
                                     scores.macro_auc}),
                      load_reference("metrics_several"), 1e-5F));
}

TEST(Metrics, KappaMatchesPublishedTables) {
  const Agreement first_table =
      compute_agreement({{58, 6, 4, 2}, {3, 52, 7, 8}, {8, 8, 44, 10}, {4, 7, 5, 54}});
  EXPECT_NEAR(first_table.accuracy, 0.742857, 1e-6);
  EXPECT_NEAR(first_table.kappa, 0.657143, 1e-6);
  EXPECT_NEAR(first_table.kappa_variance, 0.001207, 1e-6);
  const Agreement second_table =
      compute_agreement({{48, 0, 22, 0}, {2, 47, 21, 0}, {0, 0, 70, 0}, {1, 1, 24, 44}});
  EXPECT_NEAR(second_table.accuracy, 0.746429, 1e-6);
  EXPECT_NEAR(second_table.kappa, 0.661905, 1e-6);
  EXPECT_NEAR(second_table.kappa_variance, 0.001128, 1e-6);
  EXPECT_EQ(describe_kappa(second_table.kappa), "substantial");
  EXPECT_EQ(describe_kappa(0), "poor");
}

TEST(Metrics, MissingPredictionIsAnErrorAndExcludedFromCalibration) {
  const Predictions predictions{Matrix(3, 2, {0.75F, 0.25F, 0.25F, 0.75F, 0, 0}), {{0}, {1}, {}}};
  const Scores scores = compute_scores(Labels::make_single_label(2, {0, 0, 1}), predictions);
  EXPECT_DOUBLE_EQ(scores.accuracy, 1.0 / 3);
  EXPECT_DOUBLE_EQ(scores.coverage, 2.0 / 3);
  EXPECT_DOUBLE_EQ(scores.calibration_error, 0.25);
  EXPECT_EQ(scores.confusion, (ConfusionMatrix{{1, 1, 0}, {0, 0, 1}}));
}

TEST(Metrics, KappaAndAucAreNanForOneClass) {
  EXPECT_TRUE(std::isnan(compute_agreement({{5, 0}, {0, 0}}).kappa));
  EXPECT_TRUE(std::isnan(compute_roc_auc(Vector{1, 2}, {true, true})));
}

}  // namespace
}  // namespace genrekit::learn
