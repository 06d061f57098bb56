#include "learn/classifiers/logistic.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

TEST(Logistic, ConvergesWithOutlierCounts) {
  Random random(1);
  Matrix counts(80, 300);
  for (float& count : counts.values()) count = random.uniform_index(20) == 0 ? 1 : 0;
  for (std::size_t row = 0; row < 10; ++row) counts(row, row) = 50'000;
  Indices classes;
  for (std::size_t row = 0; row < 60; ++row) classes.push_back(row % 2);
  const Rows rows = to_token_rows(counts);
  const TrainingSet training =
      make_training_set({rows.begin(), rows.begin() + 60}, Labels::make_single_label(2, classes));
  EXPECT_TRUE(is_near(make_sparse_logistic().fit(training)->predict(rows),
                      make_sparse_logistic({.tolerance = 1e-5}).fit(training)->predict(rows), 0.01F));
}

}  // namespace
}  // namespace genrekit::learn
