#include "learn/transforms/ahp.hpp"

#include "learn/fixtures.hpp"
#include "learn/transforms/exponential.hpp"

namespace genrekit::learn {
namespace {

/// Returns the priority vector as in equations 14 and 15 of the paper, normalized to sum to 1.
std::vector<double> compute_paper_priorities(const std::vector<double>& r) {
  std::vector<double> w(r.size());
  for (std::size_t v = 0; v < r.size(); ++v) {
    double column_sum = 0;
    for (const double r_u : r) column_sum += r_u / r[v];
    for (std::size_t i = 0; i < r.size(); ++i)
      w[i] += r[i] / r[v] / column_sum / static_cast<double>(r.size());
  }
  return w;
}

TEST(Exponential, OverlapIsTheAreaUnderBothDensities) {
  EXPECT_NEAR(compute_exponential_overlap(2, 5), load_reference("overlap of 2 and 5")(0, 0), 1e-5);
  EXPECT_EQ(compute_exponential_overlap(5, 2), compute_exponential_overlap(2, 5));
  EXPECT_EQ(compute_exponential_overlap(3, 3), 1);
  EXPECT_EQ(compute_exponential_overlap(0, 0), 1);
  EXPECT_EQ(compute_exponential_overlap(0, 3), 0);
}

TEST(Exponential, ChiSquaredMatchesSciPy) {
  const ChiSquaredTest fit = test_exponential_fit(load_reference("exponential sample").values());
  EXPECT_NEAR(fit.statistic, load_reference("exponential fit")(0, 0), 1e-4);
  EXPECT_NEAR(fit.p_value, load_reference("exponential fit")(0, 1), 1e-5);
  EXPECT_LT(test_exponential_fit(Vector(48, 2)).p_value, 0.05);
  const Matrix tails = load_reference("chi-squared tails");
  for (std::size_t i = 0; i < tails.rows(); ++i) {
    EXPECT_NEAR(compute_chi_squared_tail(tails(i, 0), tails(i, 1)), tails(i, 2), 1e-5);
  }
}

TEST(Ahp, WeightsCombineThePriorityVectorsOfEquations14And15) {
  const std::vector<Vector> means{{1, 4, 2}, {2, 1, 3}, {7, 2, 2.5F}};
  const Indices sizes{51, 48, 42};
  std::vector<Vector> rows;
  Indices classes;
  for (std::size_t label = 0; label < 3; ++label) {
    rows.insert(rows.end(), sizes[label], means[label]);
    classes.insert(classes.end(), sizes[label], label);
  }
  const auto pair_priorities = compute_paper_priorities({51 + 48, 51 + 42, 48 + 42});
  const std::vector<Indices> pairs{{0, 1}, {0, 2}, {1, 2}};
  std::vector<double> expected(3);
  for (std::size_t u = 0; u < 3; ++u) {
    std::vector<double> separations(3);
    for (std::size_t k = 0; k < 3; ++k)
      separations[k] = 1 - compute_exponential_overlap(means[pairs[u][0]][k], means[pairs[u][1]][k]);
    for (std::size_t k = 0; k < 3; ++k)
      expected[k] += pair_priorities[u] * compute_paper_priorities(separations)[k];
  }
  const auto weights =
      compute_ahp_weights(stack_rows(make_rows(rows)), Labels::make_single_label(3, classes));
  for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(weights[k], expected[k], 1e-12);
}

TEST(Ahp, StandardizesThenWeightsAndSelects) {
  // The overlaps are 1, 0 and 0.75, so the weights are 0, 0.8 and 0.2.
  const TrainingSet training = make_training_set({{0, 0, 1}, {0, 6, 2}}, {0, 1});
  const auto second_row = [&](AhpSettings settings) {
    return stack_rows(make_ahp(settings).fit(training)->apply({training.rows[1]}));
  };
  EXPECT_TRUE(is_near(second_row({}), Matrix(1, 2, {1.6F, 0.4F}), 1e-6F));
  EXPECT_TRUE(is_near(second_row({.apply_weights = false}), Matrix(1, 2, {1, 1}), 1e-6F));
  EXPECT_TRUE(is_near(second_row({.select = false}), Matrix(1, 3, {0, 2.4F, 0.6F}), 1e-6F));
  EXPECT_TRUE(is_near(second_row({.weight_fraction = 0.8}), Matrix(1, 1, {1}), 1e-6F));

  const FittedTransform fitted = make_ahp().fit(training);
  const DisplayNames names{{"a", "b", "c"}, {}};
  EXPECT_EQ(fitted->get_output_columns(names.columns), (std::vector<std::string>{"b", "c"}));
  EXPECT_TRUE(fitted->describe(names).at(1).starts_with("  b: 0.80000 ("));
  EXPECT_TRUE(fitted->describe(names).at(3).starts_with("  a: 0.00000, dropped"));
}

TEST(Ahp, ShiftsNegativeColumnsToZero) {
  EXPECT_EQ(compute_ahp_weights(Matrix(2, 2, {-5, 0, 1, 6}), Labels::make_single_label(2, {0, 1})),
            (std::vector{0.5, 0.5}));
}

}  // namespace
}  // namespace genrekit::learn
