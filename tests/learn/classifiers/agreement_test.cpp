// Compares each classifier with scikit-learn, and tests its specific rules.

#include <algorithm>

#include "core/argmax.hpp"
#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/logistic.hpp"
#include "learn/classifiers/mlp.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "learn/classifiers/tree.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

Matrix predict_reference_queries(const Estimator& estimator) {
  return estimator.fit(load_reference_training())->predict(load_reference_queries());
}

TEST(Bayes, MatchesScikitLearn) {
  EXPECT_TRUE(is_near(predict_reference_queries(make_linear_bayes({.shrinkage = 0.2})),
                      load_reference("linear bayes"), 1e-4F));
  EXPECT_TRUE(is_near(predict_reference_queries(make_quadratic_bayes({.shrinkage = 0.2})),
                      load_reference("quadratic bayes"), 1e-4F));
}

TEST(KNeighbors, MatchesScikitLearnUpToTheTieBreaker) {
  EXPECT_TRUE(
      is_near(predict_reference_queries(make_vector_knn({.k = 5})), load_reference("neighbours"), 2e-3F));
}

TEST(KNeighbors, NearestRowBreaksTies) {
  const Matrix votes = make_vector_knn()
                           .fit(make_training_set({{0}, {1}, {9}}, {0, 1, 0}))
                           ->predict(make_rows({{0.4F}, {0.6F}}));
  EXPECT_GT(votes(0, 0), votes(0, 1));
  EXPECT_GT(votes(1, 1), votes(1, 0));
}

TEST(KNeighbors, MajorityOverridesNearestRow) {
  const TrainingSet training = make_training_set({{0}, {1}, {2}, {3}, {4}}, {0, 2, 1, 1, 2});
  EXPECT_EQ(argmax(make_vector_knn({.k = 4}).fit(training)->predict(make_rows({{0}})).row(0)), 1U);
  EXPECT_EQ(argmax(make_vector_knn({.k = 50}).fit(training)->predict(make_rows({{0}})).row(0)), 2U);
}

TEST(Mlp, MatchesScikitLearnUnderStrongRegularization) {
  EXPECT_TRUE(is_near(predict_reference_queries(make_mlp({.penalty = 6, .max_iterations = 2000})),
                      load_reference("net"), 0.01F));
}

TEST(Mlp, LearnsXorAndDependsOnSeed) {
  TrainingSet training = make_training_set({{-1, -1}, {1, 1}, {-1, 1}, {1, -1}}, {0, 0, 1, 1});
  const Estimator estimator = make_mlp({.penalty = 0.01});
  const FittedClassifier fitted = estimator.fit(training);
  EXPECT_TRUE(is_near(fitted->predict(training.rows), Matrix(4, 2, {1, 0, 1, 0, 0, 1, 0, 1}), 0.05F));
  training.seed = 1;
  EXPECT_FALSE(serialize_step(*fitted) == serialize_step(*estimator.fit(training)));
}

TEST(Logistic, MatchesLiblinearOnDenseFeatures) {
  EXPECT_TRUE(is_near(predict_reference_queries(make_dense_logistic()), load_reference("logistic"), 1e-3F));
  EXPECT_TRUE(is_near(
      predict_reference_queries(make_dense_logistic({.cost = 0.1, .balanced = false, .tolerance = 1e-7})),
      load_reference("plain logistic"), 1e-5F));
}

TEST(Logistic, MatchesLiblinearOnSparseMultiLabelData) {
  const Matrix has_label = load_reference("count labels");
  Labels labels{has_label.columns(), {}, true, {}};
  for (const Row& row : to_token_rows(has_label)) labels.row_classes.push_back(std::get<Tokens>(*row).keys);
  const Rows rows = to_token_rows(load_reference("counts"));
  const auto queries = rows.begin() + std::ssize(labels.row_classes);
  const FittedClassifier fitted =
      make_sparse_logistic({.tolerance = 1e-7}).fit(make_training_set({rows.begin(), queries}, labels));
  EXPECT_TRUE(is_near(fitted->predict({queries, rows.end()}), load_reference("sparse logistic"), 1e-5F));
}

TEST(Logistic, RejectsTokensWithoutVocabulary) {
  EXPECT_THAT(
      [&] {
        return make_sparse_logistic().fit(
            make_training_set({make_row(count_tokens({UINT64_MAX}))}, Labels::make_single_label(1, {0})));
      },
      throws<Error>("not 18446744073709551615"));
}

TEST(DecisionTree, MatchesScikitLearn) {
  EXPECT_TRUE(is_near(
      predict_reference_queries(make_decision_tree({.min_leaf_rows = 6, .max_depth = 3, .confidence = 1})),
      load_reference("tree"), 1e-5F));
}

TEST(DecisionTree, PessimisticErrorMatchesSciPy) {
  const Matrix rates = load_reference("error rates");
  for (std::size_t i = 0; i < rates.rows(); ++i) {
    EXPECT_NEAR(compute_pessimistic_error(rates(i, 0), rates(i, 1), 0.25), rates(i, 2), 1e-5);
  }
}

TEST(DecisionTree, PrunesNoiseAndDescribesSplits) {
  std::vector<Vector> rows;
  Indices classes;
  for (std::size_t i = 0; i < 40; ++i) {
    rows.push_back({static_cast<float>(i)});
    classes.push_back(i >= 20 || i == 7 ? 1 : 0);
  }
  const TrainingSet training = make_training_set(rows, classes);
  EXPECT_EQ(describe_step(*make_decision_tree().fit(training), {{"tempo"}, {"waltz", "polka"}}),
            "A decision tree with 1 question\n"
            "  if tempo is at most 19.5: waltz (19 of 20 rows)\n"
            "  if tempo is above 19.5: polka (20 of 20 rows)\n");
  EXPECT_GT(
      dynamic_cast<const DecisionTree&>(*make_decision_tree({.confidence = 1}).fit(training)).nodes().size(),
      3U);
}

TEST(Classifiers, RejectOutOfRangeSettings) {
  EXPECT_THAT([&] { return make_linear_bayes({.shrinkage = 2}); },
              throws<UsageError>("shrinkage must be from 0 to 1, not 2"));
  EXPECT_THAT([&] { return make_vector_knn({.k = 0}); }, throws<UsageError>("k must be at least 1, not 0"));
  EXPECT_THAT([&] { return make_mlp({.hidden_units = 0}); },
              throws<UsageError>("hidden_units must be from 1 to 4096, not 0"));
  EXPECT_THAT([&] { return make_sparse_logistic({.cost = 0}); },
              throws<UsageError>("cost must be above 0, not 0"));
  EXPECT_THAT([&] { return make_decision_tree({.confidence = 0}); },
              throws<UsageError>("confidence must be above 0 and at most 1, not 0"));
}

}  // namespace
}  // namespace genrekit::learn
