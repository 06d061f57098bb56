#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/deduplicated.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "learn/classifiers/two_step.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

/// Returns nine identical rows: five of the first parent, split 3 to 2, and four of the second parent's only
/// child.
TrainingSet make_split_vote_data() {
  TrainingSet training = make_training_set(std::vector<Vector>(9, {0}), {0, 0, 0, 1, 1, 2, 2, 2, 2});
  training.labels.parents = {0, 0, 1};
  return training;
}

TEST(TwoStep, TopChildOfTopParentRanksFirst) {
  const Matrix probabilities =
      make_two_step(make_vector_knn({.k = 9})).fit(make_split_vote_data())->predict(make_rows({{0}}));
  EXPECT_GT(probabilities(0, 0), probabilities(0, 2));
  EXPECT_TRUE(is_near(probabilities, Matrix(1, 3, {0.4F, 0.2F, 0.4F}), 1e-3F));
}

TEST(TwoStep, ReturnsProductWhenRankingIsConsistent) {
  const TrainingSet training = make_split_vote_data().select_rows({0, 1, 2, 3, 4, 5});
  EXPECT_TRUE(is_near(make_two_step(make_vector_knn({.k = 9})).fit(training)->predict(make_rows({{0}})),
                      Matrix(1, 3, {3 / 6.0F, 2 / 6.0F, 1 / 6.0F}), 1e-6F));
}

TEST(TwoStep, PassesThroughWithoutParents) {
  EXPECT_TRUE(serialize_step(*make_two_step(make_linear_bayes()).fit(load_reference_training())) ==
              serialize_step(*make_linear_bayes().fit(load_reference_training())));
}

TEST(Deduplicated, KeepsFirstDuplicateAndReportsDroppedCount) {
  const TrainingSet training = make_training_set({{1, 2}, {2, 1}, {1, 2}, {1, 2}}, {0, 1, 1, 0});
  const FittedClassifier fitted = make_deduplicated(make_vector_knn()).fit(training);
  EXPECT_EQ(fitted->describe({}).front(), "Training rows dropped as identical to another: 2");
  EXPECT_TRUE(serialize_step(dynamic_cast<const DeduplicatedClassifier&>(*fitted).inner()) ==
              serialize_step(*make_vector_knn().fit(training.select_rows({0, 1}))));
}

}  // namespace
}  // namespace genrekit::learn
