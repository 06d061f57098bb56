// Checks the contract of step.hpp for every classifier and, through pipelines, every transform.

#include <algorithm>
#include <numeric>

#include "core/argmax.hpp"
#include "core/parallel.hpp"
#include "learn/blend/blend.hpp"
#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/deduplicated.hpp"
#include "learn/classifiers/logistic.hpp"
#include "learn/classifiers/mlp.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "learn/classifiers/tree.hpp"
#include "learn/classifiers/two_step.hpp"
#include "learn/fixtures.hpp"
#include "learn/pipeline.hpp"
#include "learn/transforms/ahp.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/transforms/standard_scaler.hpp"
#include "learn/transforms/vectorize.hpp"
#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

Estimator set_name(std::string name, Estimator estimator) {
  estimator.name = std::move(name);
  return estimator;
}

std::vector<Estimator> make_estimators() {
  return {
      make_blend(),
      set_name("linear_bayes", make_linear_bayes()),
      set_name("quadratic_bayes", make_quadratic_bayes()),
      set_name("unshrunk_bayes", make_quadratic_bayes({.shrinkage = 0})),
      set_name("vector_neighbours", make_vector_knn()),
      set_name("gaussian_neighbours", make_gaussian_knn()),
      set_name("small_net", make_mlp({.max_iterations = 30})),
      set_name("vector_logistic", make_dense_logistic()),
      set_name("tree", make_decision_tree()),
      set_name("vocabulary", make_pipeline({make_vocabulary()}, make_sparse_logistic())),
      set_name("pca", make_deduplicated(make_pipeline({make_standard_scaler(), make_pca({.components = 4})},
                                                      make_quadratic_bayes()))),
      set_name("lda", make_pipeline({make_lda()}, make_linear_bayes())),
      set_name("ahp_in_two_steps", make_two_step(make_pipeline({make_ahp()}, make_vector_knn()))),
      set_name("gaussian_vector", make_pipeline({make_gaussian_vectorizer()}, make_linear_bayes()))};
}

class EveryEstimator : public testing::TestWithParam<std::size_t> {
 protected:
  [[nodiscard]] TrainingSet make_example(std::size_t rows, std::size_t columns) const {
    TrainingSet training = make_separable_training(estimator.input_type, rows, columns, 3);
    training.labels.class_count = 4;  // The last class has no rows.
    training.labels.parents = {0, 0, 1, 2};
    return training;
  }

  void expect_probabilities(const TrainingSet& training, const Rows& queries) const {
    const Matrix probabilities = estimator.fit(training)->predict(queries);
    ASSERT_EQ(probabilities.columns(), 4U);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto row = probabilities.row(i);
      EXPECT_NEAR(std::accumulate(row.begin(), row.end(), 0.0), 1, 1e-5);
      EXPECT_GE(std::ranges::min(row), 0);
      EXPECT_EQ(row[3], 0);
    }
  }

  Estimator estimator = make_estimators()[GetParam()];
};

TEST_P(EveryEstimator, LearnsSeparableClasses) {
  const TrainingSet training = make_example(90, 5);
  const Matrix probabilities = estimator.fit(training)->predict(make_example(30, 5).rows);
  std::size_t correct_count = 0;
  for (std::size_t i = 0; i < 30; ++i) correct_count += argmax(probabilities.row(i)) == i % 3 ? 1 : 0;
  EXPECT_GE(correct_count, 29U);
}

TEST_P(EveryEstimator, HandlesTinyClassesAndMoreColumnsThanRows) {
  for (const std::size_t rows : {1, 2, 3, 4, 7, 10})
    expect_probabilities(make_example(rows, 14), make_example(12, 14).rows);
}

TEST_P(EveryEstimator, HandlesConstantColumns) {
  TrainingSet training = make_example(12, 4);
  std::ranges::fill(training.rows, training.rows.front());
  expect_probabilities(training, make_example(6, 4).rows);
  if (estimator.input_type != FeatureType::vector) return;
  Matrix rows = stack_rows(make_example(12, 4).rows);
  for (std::size_t i = 0; i < rows.rows(); ++i) rows(i, 3) = 0.1F;
  training.rows = unstack_rows(rows);
  expect_probabilities(training, make_example(6, 4).rows);
}

TEST_P(EveryEstimator, PredictsMultipleLabels) {
  TrainingSet training = make_example(90, 5);
  training.labels.multi_label = true;
  for (Indices& classes : training.labels.row_classes) {
    if (classes.front() == 0) classes.push_back(1);
  }
  const FittedClassifier fitted = estimator.fit(training);
  const std::string bytes = serialize_step(*fitted);
  Reader reader(bytes);
  const Matrix probabilities = load_classifier(reader)->predict(make_example(3, 5).rows);
  EXPECT_TRUE(is_near(probabilities, Matrix(3, 4, {1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}), 0.45F));
}

TEST_P(EveryEstimator, SerializationRoundTrips) {
  const TrainingSet training = make_example(30, 5);
  const FittedClassifier fitted = estimator.fit(training);
  const std::string bytes = serialize_step(*fitted);
  Reader reader(bytes);
  const FittedClassifier loaded = load_classifier(reader);
  EXPECT_TRUE(reader.at_end());
  EXPECT_EQ(loaded->predict(training.rows), fitted->predict(training.rows));
  EXPECT_EQ(describe_step(*loaded), describe_step(*fitted));
}

TEST_P(EveryEstimator, CorruptBytesThrowOrLoadSafely) {
  const TrainingSet training = make_example(9, 3);
  const std::string bytes = serialize_step(*estimator.fit(training));
  std::size_t rejected_count = 0;
  for (std::size_t offset = 0; offset < bytes.size(); offset += 3) {
    std::string corrupt = bytes;
    corrupt[offset] = static_cast<char>(corrupt[offset] ^ 0x41);
    try {
      Reader reader(corrupt);
      const FittedClassifier loaded = load_classifier(reader);
      EXPECT_EQ(loaded->predict(training.rows).rows(), 9U);
      EXPECT_NE(describe_step(*loaded), "");
    } catch (const Error&) {
      ++rejected_count;
    }
  }
  EXPECT_GT(rejected_count, 0U);
}

TEST_P(EveryEstimator, IsIndependentOfThreadCountAndBatch) {
  const TrainingSet training = make_example(1100, 6);
  std::vector<FittedClassifier> fitted;
  for (const std::size_t threads : {1, 2})
    run_with_threads(threads, [&] { fitted.push_back(estimator.fit(training)); });
  EXPECT_TRUE(serialize_step(*fitted[0]) == serialize_step(*fitted[1]));
  const Rows queries = make_example(70, 6).rows;
  const Indices indices{41};
  EXPECT_EQ(fitted[0]->predict(select_items(queries, indices)),
            select_rows(fitted[1]->predict(queries), indices));
  EXPECT_EQ(fitted[0]->predict({}).rows(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Learn, EveryEstimator, testing::Range<std::size_t>(0, make_estimators().size()),
                         [](const auto& test_info) { return make_estimators()[test_info.param].name; });

}  // namespace
}  // namespace genrekit::learn
