#include "learn/pipeline.hpp"

#include "learn/blend/blend.hpp"
#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/tree.hpp"
#include "learn/fixtures.hpp"
#include "learn/out_of_fold.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/transforms/standard_scaler.hpp"
#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

TEST(Pipeline, FitsEachStepOnThePreviousOutput) {
  TrainingSet training = load_reference_training();
  const FittedClassifier fitted =
      make_pipeline({make_standard_scaler(), make_pca({.components = 2})}, make_linear_bayes()).fit(training);
  Rows queries = load_reference_queries();
  for (const Transformer& transformer : {make_standard_scaler(), make_pca({.components = 2})}) {
    const FittedTransform step = transformer.fit(training);
    training.rows = step->apply(training.rows);
    queries = step->apply(queries);
  }
  EXPECT_EQ(fitted->predict(load_reference_queries()), make_linear_bayes().fit(training)->predict(queries));
  EXPECT_EQ(fitted->transform_columns({}), (std::vector<std::string>{"pca_1", "pca_2"}));
}

TEST(Pipeline, RejectsIncompatibleFeatureTypes) {
  EXPECT_THAT([&] { return make_pipeline({make_vocabulary()}, make_linear_bayes()); },
              throws<UsageError>("gives tokens features, but linear Bayes takes vector"));
  EXPECT_THAT([&] { return make_pipeline({make_vocabulary(), make_standard_scaler()}, make_linear_bayes()); },
              throws<UsageError>("gives tokens features, but standardise takes vector"));
}

TEST(Pipeline, RejectsWrongColumnCount) {
  EXPECT_THAT(
      [&] {
        return make_pipeline({make_standard_scaler()}, make_linear_bayes())
            .fit(load_reference_training())
            ->predict(make_rows({{1}}));
      },
      throws<Error>("takes 6 features, but was given 1"));
}

TEST(Pipeline, ExposesTransformsAndFinalEstimator) {
  const FittedClassifier fitted = make_pipeline({make_standard_scaler(), make_lda()}, make_decision_tree())
                                      .fit(load_reference_training());
  ASSERT_EQ(fitted->transforms().size(), 2U);
  EXPECT_FALSE(fitted->transforms()[0]->is_supervised());
  EXPECT_TRUE(fitted->transforms()[1]->is_supervised());
  EXPECT_EQ(fitted->find_estimator<DecisionTree>(), &fitted->final_estimator());
  EXPECT_EQ(fitted->find_estimator<DistanceClassifier>(), nullptr);
  EXPECT_TRUE(fitted->final_estimator().transforms().empty());
}

TEST(Pipeline, SupervisedTransformDiscardsOutOfFoldPredictions) {
  EXPECT_TRUE(find_out_of_fold_predictions(
      *make_pipeline({make_pca()}, make_blend()).fit(load_reference_training())));
  EXPECT_FALSE(find_out_of_fold_predictions(
      *make_pipeline({make_lda()}, make_blend()).fit(load_reference_training())));
}

TEST(Pipeline, CorruptStepErrorNamesTheFieldAndValue) {
  Writer writer;
  writer.write("bayes");
  writer.write(std::size_t{4294967295});
  Reader reader(writer.bytes());
  EXPECT_THAT([&] { load_classifier(reader); },
              throws<Error>("corrupt data: class_count is 4294967295, expected at most 1048576"));
}

}  // namespace
}  // namespace genrekit::learn
