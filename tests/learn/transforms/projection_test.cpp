#include "learn/transforms/projection.hpp"

#include "learn/fixtures.hpp"
#include "learn/transforms/standard_scaler.hpp"

namespace genrekit::learn {
namespace {

Matrix transform_reference_queries(const Transformer& transformer,
                                   const TrainingSet& training = load_reference_training()) {
  return stack_rows(transformer.fit(training)->apply(load_reference_queries()));
}

TEST(StandardScaler, MatchesScikitLearn) {
  EXPECT_TRUE(
      is_near(transform_reference_queries(make_standard_scaler()), load_reference("standardised"), 1e-5F));
}

TEST(Pca, MatchesScikitLearn) {
  EXPECT_TRUE(is_near(transform_reference_queries(make_pca()), load_reference("pca"), 1e-4F));
  EXPECT_TRUE(is_near(transform_reference_queries(make_pca({.components = 5}),
                                                  load_reference_training().select_rows({0, 1, 2, 3})),
                      load_reference("pca of four rows"), 1e-4F));
}

TEST(Pca, DescribesLargestLoadingsFirst) {
  EXPECT_EQ(
      describe_step(*make_pca().fit(make_training_set({{3, -4}, {-3, 4}}, {0, 1})), {{"kick", "snare"}, {}}),
      "PCA from 2 features to 1, holding 100.0% of the variance\n"
      "  pca_1 (100.0%): snare +0.800, kick -0.600\n");
}

TEST(Lda, MatchesSciPyWithLedoitWolfShrinkage) {
  EXPECT_TRUE(is_near(transform_reference_queries(make_lda()), load_reference("lda"), 1e-4F));
  EXPECT_EQ(transform_reference_queries(make_lda({.components = 1})).columns(), 1U);
  const Matrix traces = load_reference("lda traces");
  EXPECT_EQ(make_lda().fit(load_reference_training())->describe({}).at(3),
            std::format("  scatter traces: within classes {:.3f}, between {:.3f}, separability {:.3f}",
                        traces(0, 0), traces(0, 1), traces(0, 2)));
}

TEST(Projection, RejectsOutOfRangeSettings) {
  EXPECT_THAT([&] { return make_pca({.variance = 75}); },
              throws<UsageError>("variance must be above 0 and at most 1, not 75"));
  EXPECT_THAT([&] { return make_lda({.shrinkage = -1}); },
              throws<UsageError>("shrinkage must be from 0 to 1, not -1"));
}

}  // namespace
}  // namespace genrekit::learn
