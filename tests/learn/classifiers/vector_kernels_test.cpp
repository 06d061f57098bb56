// Compares the SIMD kernels of this layer with scalar loops, on every supported instruction set.

#include <hwy/targets.h>

#include "learn/classifiers/gram.hpp"
#include "learn/classifiers/packed_matrix.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

class LearnKernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Targets, LearnKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(LearnKernels, PackedMatrixMatchesScalarReference) {
  Random random(4);
  const Matrix stored = make_normal_matrix(151, 7, random);
  const Matrix queries = make_normal_matrix(6, 7, random);
  PackedMatrix packed(stored.rows(), stored.columns());
  for (std::size_t j = 0; j < stored.rows(); ++j) packed.set_row(j, stored.row(j));
  constexpr std::size_t first = PackedMatrix::rows_per_panel;
  for (const auto reduction :
       {PackedMatrix::Reduction::products, PackedMatrix::Reduction::squared_differences}) {
    Matrix actual(queries.rows(), stored.rows() - first);
    Matrix expected = actual;
    packed.reduce_pairwise(actual.view(), reduction, queries.view(), first);
    for (std::size_t i = 0; i < actual.rows(); ++i) {
      for (std::size_t j = 0; j < actual.columns(); ++j) {
        for (std::size_t k = 0; k < stored.columns(); ++k) {
          const float a = queries(i, k);
          const float b = stored(first + j, k);
          expected(i, j) += reduction == PackedMatrix::Reduction::products ? a * b : (a - b) * (a - b);
        }
      }
    }
    EXPECT_TRUE(is_near(actual, expected, 1e-4F));
  }
}

TEST_P(LearnKernels, GramOperatorMatchesScalarReference) {
  Random random(3);
  Matrix counts(30, 900);  // Enough for several tasks, with columns of every length.
  for (std::size_t i = 0; i < counts.rows(); ++i) {
    for (std::size_t j = 0; j < counts.columns(); ++j) {
      if (random.uniform_index(j + 1) < 60) counts(i, j) = static_cast<float>(1 + random.uniform_index(4));
    }
  }
  RowLanes vectors(counts.rows());
  for (Lanes& lanes : vectors) std::ranges::generate(lanes, [&] { return random.normal(); });
  const RowLanes product = GramOperator(to_token_rows(counts), counts.columns()).multiply(vectors);
  for (std::size_t i = 0; i < counts.rows(); ++i) {
    Lanes expected{};
    for (std::size_t other = 0; other < counts.rows(); ++other) {
      double gram_entry = 1;
      for (std::size_t j = 0; j < counts.columns(); ++j) gram_entry += counts(i, j) * counts(other, j);
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        expected[lane] += gram_entry * vectors[other][lane];
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) EXPECT_NEAR(product[i][lane], expected[lane], 1e-8);
  }
}

}  // namespace
}  // namespace genrekit::learn
