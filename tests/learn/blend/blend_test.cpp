#include "learn/blend/blend.hpp"

#include <cmath>

#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "learn/blend/cholesky.hpp"
#include "learn/blend/discriminant.hpp"
#include "learn/blend/link.hpp"
#include "learn/blend/quantized_matrix.hpp"
#include "learn/blend/ridge.hpp"
#include "learn/fixtures.hpp"
#include "learn/metrics.hpp"
#include "learn/out_of_fold.hpp"

namespace genrekit::learn {
namespace {

/// Returns Gaussian noise in 6 columns, with class i shifted along column i.
TrainingSet make_blobs(const Indices& sizes, float shift, std::uint64_t seed) {
  Random random(seed);
  Indices classes;
  for (std::size_t label = 0; label < sizes.size(); ++label)
    classes.resize(classes.size() + sizes[label], label);
  Matrix rows = make_normal_matrix(classes.size(), 6, random);
  for (std::size_t i = 0; i < classes.size(); ++i) rows(i, classes[i]) += shift;
  return make_training_set(unstack_rows(rows), Labels::make_single_label(sizes.size(), classes));
}

Scores fit_and_score(const TrainingSet& training, const TrainingSet& test, BlendSettings settings = {}) {
  Predictions predictions{make_blend(settings).fit(training)->predict(test.rows), {}};
  for (std::size_t row = 0; row < test.rows.size(); ++row) {
    predictions.labels.push_back((test.labels.multi_label ? select_multi_label : select_single_label)(
        predictions.probabilities.row(row)));
  }
  return compute_scores(test.labels, predictions);
}

TEST(Cholesky, SolutionsSatisfyTheLinearSystem) {
  Random random(1);
  for (const std::size_t size : {1, 5, 48, 49, 210}) {
    const Matrix factor = make_normal_matrix(size, 1 + size / 2, random);
    Matrix gram = multiply_transposed(factor.view(), factor.view());
    const Matrix right_hand_sides = make_normal_matrix(3, size, random);
    const Matrix solutions = RidgeInverse(gram, 2).solve(right_hand_sides);
    for (std::size_t i = 0; i < size; ++i) gram(i, i) += 2;
    EXPECT_TRUE(is_near(multiply_transposed(solutions.view(), gram.view()), right_hand_sides, 1e-3F)) << size;
  }
}

TEST(QuantizedMatrix, DistancesMatchScalarReference) {
  Random random(2);
  for (const std::size_t columns : {1, 63, 192, 193, 700}) {
    const auto sample_values = [&](std::size_t rows) {
      std::vector<std::int8_t> codes(rows * columns,
                                     QuantizedMatrix::clip_limit);  // The first row has the maximum values.
      for (std::size_t i = columns; i < codes.size(); ++i)
        codes[i] = static_cast<std::int8_t>(static_cast<int>(random.uniform_index(65)) -
                                            QuantizedMatrix::clip_limit);
      return codes;
    };
    const auto left = sample_values(19);
    const auto correct_count = sample_values(5);
    Matrix expected(19, 5);
    for (std::size_t cell = 0; cell < expected.values().size(); ++cell) {
      for (std::size_t k = 0; k < columns; ++k)
        expected.values()[cell] +=
            std::abs(left[cell / 5 * columns + k] - correct_count[cell % 5 * columns + k]);
    }
    EXPECT_EQ(QuantizedMatrix(left, columns).compute_l1_distances(QuantizedMatrix(correct_count, columns)),
              expected)
        << columns;
    EXPECT_EQ(QuantizedMatrix(left, columns).values(), left);
  }
}

TEST(RidgeRegression, FoldPredictionsMatchRefitting) {
  Random random(4);
  for (const auto& [count, columns] : {std::pair<std::size_t, std::size_t>{30, 7}, {30, 80}, {200, 150}}) {
    const Matrix rows = make_normal_matrix(count, columns, random);
    const Matrix targets = make_normal_matrix(count, 3, random);
    Indices folds;
    for (std::size_t i = 0; i < count; ++i) folds.push_back(random.uniform_index(4));
    const std::vector<Split> splits = make_splits(folds);
    const RidgeRegression regression =
        fit_linear_ridge(rows, transpose_matrix(targets.view()), Vector{5}, splits).front();
    for (std::size_t i = 0; i < splits.size(); ++i) {
      const Matrix train_targets = transpose_matrix(select_rows(targets, splits[i].train).view());
      const RidgeRegression refitted =
          fit_linear_ridge(select_rows(rows, splits[i].train), train_targets, Vector{5}, {}).front();
      const Matrix fitted =
          multiply_transposed(select_rows(rows, splits[i].test).view(), refitted.coefficients.view());
      EXPECT_TRUE(is_near(regression.folds[i].fitted, fitted, 2e-3F)) << columns;
      EXPECT_TRUE(is_near(regression.folds[i].residual_scatter, refitted.residual_scatter, 1e-2F)) << columns;
    }
  }
}

TEST(LinkFunction, GradientMatchesFiniteDifferences) {
  Random random(6);
  for (const LabelMode label_mode : {LabelMode::single_label, LabelMode::multi_label}) {
    const LinkFunction link{label_mode, 0.6F, 0.3F};
    Matrix scores = make_normal_matrix(3, 4, random);
    scores(0, 1) = 9;
    scores(1, 3) = -INFINITY;
    const Matrix targets(3, 4, {1, 0, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0, 1});
    const auto loss = [&](const LinkFunction& other, std::size_t cell, float shift) {
      Matrix moved = scores;
      moved.values()[cell] += shift;
      return other.compute_loss(moved, targets).cross_entropy;
    };
    Matrix gradient = scores;
    const LinkFunction::Loss result = link.compute_loss(gradient, targets);
    for (std::size_t cell = 0; cell < 12; ++cell)
      EXPECT_NEAR(gradient.values()[cell], (loss(link, cell, 0.01F) - loss(link, cell, -0.01F)) / 0.02, 2e-3);
    EXPECT_NEAR(result.coupling_gradient,
                (loss({label_mode, 0.601F, 0.3F}, 0, 0) - result.cross_entropy) / 0.001, 0.05);
    EXPECT_NEAR(result.offset_gradient,
                (loss({label_mode, 0.6F, 0.301F}, 0, 0) - result.cross_entropy) / 0.001, 0.05);
    EXPECT_TRUE(is_near(LinkFunction{LabelMode::multi_label, 1}.compute_probabilities(scores),
                        LinkFunction{}.compute_probabilities(scores), 1e-5F));
  }
}

TEST(Blend, OutOfFoldAccuracyIsNearChanceOnNoise) {
  for (const bool multi_label : {false, true}) {
    double correct_count = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Random random(seed);
      TrainingSet noise = make_training_set(unstack_rows(make_normal_matrix(20, 300, random)),
                                            make_blobs({10, 10}, 0, 1).labels);
      noise.labels.multi_label = multi_label;
      const Matrix probabilities = find_out_of_fold_predictions(*make_blend().fit(noise))
                                       .value_or(OutOfFoldPredictions())
                                       .predictions.probabilities;
      ASSERT_EQ(probabilities.rows(), 20U);
      for (std::size_t row = 0; row < 20; ++row)
        correct_count += argmax(probabilities.row(row)) == row / 10 ? 1 : 0;
    }
    EXPECT_LT(correct_count / 800, 0.6)
        << multi_label;  // Above 0.5 because the calibration is fitted on these rows.
  }
}

TEST(Discriminant, MatchesReferenceLdaInPrimalAndDualForm) {
  for (const std::size_t columns : {5, 40}) {
    const TrainingSet training = make_separable_training(FeatureType::vector, 21, columns, 3);
    const Matrix rows = stack_rows(training.rows);
    Matrix means(3, columns);
    Matrix residuals = rows;
    for (std::size_t i = 0; i < 21; ++i) add_scaled(means.row(i % 3), 1.0F / 7, rows.row(i));
    for (std::size_t i = 0; i < 21; ++i) add_scaled(residuals.row(i), -1, means.row(i % 3));
    const Matrix by_column = transpose_matrix(residuals.view());
    Matrix within(columns, columns);
    add_product_transposed(within.view(), 1.0F / 21, by_column.view(), by_column.view());
    const Matrix weights = RidgeInverse(within, 0.05F * columns).solve(means);

    const Discriminant fitted = fit_linear_scorers(rows, training.labels, Vector{0.05F}, {}).front().fitted;
    Matrix centered = weights;
    for (std::size_t pair = 0; pair < 9; ++pair)
      add_scaled(centered.row(pair / 3), -1.0F / 3, weights.row(pair % 3));
    EXPECT_TRUE(is_near(fitted.weights, centered, 2e-3F));
    // Classes of equal size get the same correction for the noise in their means.
    const auto bias_correction = [&](std::size_t label) {
      return fitted.biases[label] + dot(weights.row(label), means.row(label)) / 2;
    };
    EXPECT_NEAR(bias_correction(1), bias_correction(0), 5e-3);
    EXPECT_NEAR(bias_correction(2), bias_correction(0), 5e-3);
  }
}

TEST(Discriminant, IsUnbiasedAgainstSmallClasses) {
  Random random(3);
  const Discriminant fitted = fit_linear_scorers(make_normal_matrix(43, 300, random),
                                                 make_blobs({40, 3}, 0, 1).labels, Vector{2e-3F}, {})
                                  .front()
                                  .fitted;
  const Matrix scores = fitted.decision_function(make_normal_matrix(400, 300, random));
  std::size_t minority_count = 0;
  for (std::size_t row = 0; row < scores.rows(); ++row) minority_count += argmax(scores.row(row));
  EXPECT_GT(minority_count, 100U);
  EXPECT_LT(minority_count, 300U);
}

TEST(Blend, IsCalibratedOnImbalancedOverlappingClasses) {
  const Scores scores =
      fit_and_score(make_blobs({300, 100, 40}, 1.5F, 1), make_blobs({1500, 500, 200}, 1.5F, 2));
  EXPECT_GT(scores.accuracy, 0.8);
  EXPECT_LT(scores.calibration_error, 0.04);
}

TEST(Blend, BalanceIncreasesMinorityRecall) {
  EXPECT_GT(fit_and_score(make_blobs({200, 6}, 4, 1), make_blobs({50, 50}, 4, 2)).classes[1].recall, 0.75);
  const auto recall = [](double balance) {
    return fit_and_score(make_blobs({200, 20}, 1, 1), make_blobs({200, 200}, 1, 2), {balance})
        .classes[1]
        .recall;
  };
  EXPECT_GT(recall(1), recall(0) + 0.25);
}

TEST(Blend, LearnsNonlinearBoundary) {
  const auto make_rings = [](std::uint64_t seed) {
    Random random(seed);
    const Matrix rows = make_normal_matrix(300, 2, random);
    Indices classes;
    for (std::size_t i = 0; i < rows.rows(); ++i)
      classes.push_back(dot(rows.row(i), rows.row(i)) > 1.4F ? 1 : 0);
    return make_training_set(unstack_rows(rows), Labels::make_single_label(2, classes));
  };
  EXPECT_GT(fit_and_score(make_rings(1), make_rings(2)).accuracy, 0.9);
}

TEST(Blend, GroupedDuplicatesDoNotCauseOverconfidence) {
  Random random(5);
  TrainingSet noise =
      make_training_set(unstack_rows(make_normal_matrix(60, 80, random)), make_blobs({30, 30}, 0, 1).labels);
  Indices repeated_indices;
  for (std::size_t i = 0; i < 180; ++i) repeated_indices.push_back(i / 3);
  const Matrix probabilities = make_blend()
                                   .fit(noise.select_rows(repeated_indices))
                                   ->predict(unstack_rows(make_normal_matrix(200, 80, random)));
  double mean_deviation = 0;
  for (const float probability : probabilities.values()) mean_deviation += std::abs(probability - 0.5) / 400;
  EXPECT_LT(mean_deviation, 0.12);
}

TEST(Blend, LearnsSingleGroupClasses) {
  TrainingSet training = make_blobs({15, 15, 15}, 5, 1);
  for (std::size_t i = 0; i < 15; ++i) training.groups[i] = 0;
  EXPECT_GT(fit_and_score(training, make_blobs({30, 30, 30}, 5, 2)).classes[0].recall, 0.9);
  for (std::size_t i = 0; i < 45; ++i) training.groups[i] = i / 15;
  const Scores scores = fit_and_score(training, make_blobs({30, 30, 30}, 5, 2));
  EXPECT_GT(scores.accuracy, 0.95);
  EXPECT_LT(scores.calibration_error, 0.1);
}

TEST(Blend, PredictsMultipleLabels) {
  const auto make_multi_label = [](std::uint64_t seed) {
    TrainingSet training = make_blobs({60, 60, 60}, 5, seed);
    Matrix rows = stack_rows(training.rows);
    for (std::size_t i = 0; i < 120; i += 3) {
      rows(i, 2) += 5;
      training.labels.row_classes[i].push_back(2);
    }
    training.labels.multi_label = true;
    training.rows = unstack_rows(rows);
    return training;
  };
  EXPECT_GT(fit_and_score(make_multi_label(1), make_multi_label(2)).accuracy, 0.93);
}

}  // namespace
}  // namespace genrekit::learn
