#include "core/kernels.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>

#include "core/random.hpp"

namespace genrekit {
namespace {

Matrix make_random_matrix(Random& random, std::size_t rows, std::size_t columns) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(random.normal());
  return matrix;
}

/// Runs each test on every instruction set that this processor has.
class Kernels : public testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(Kernels, ProductMatchesReferenceInAnyBatch) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t length = random.uniform_index(70);
    const Matrix a = make_random_matrix(random, 1 + random.uniform_index(80), length);
    const Matrix b = make_random_matrix(random, 1 + random.uniform_index(15), length);
    const Matrix product = multiply_transposed(a.view(), b.view());
    for (std::size_t i = 0; i < a.rows(); ++i) {
      const Matrix single_row = multiply_transposed(a.view().slice_rows(i, 1), b.view());
      for (std::size_t j = 0; j < b.rows(); ++j) {
        double sum = 0;
        for (std::size_t k = 0; k < length; ++k) sum += double{a(i, k)} * b(j, k);
        ASSERT_NEAR(product(i, j), sum, 1e-4);
        ASSERT_NEAR(dot(a.row(i), b.row(j)), sum, 1e-4);
        ASSERT_EQ(product(i, j), single_row(0, j));
      }
    }
  }
}

TEST_P(Kernels, ElementwiseKernelsProcessTheRemainder) {
  Random random(2);
  for (std::size_t length = 0; length < 40; ++length) {
    const Matrix before = make_random_matrix(random, 2, length);
    Matrix after = before;
    add_scaled(after.row(0), 0.5F, before.row(1));
    exponentiate(after.row(1));
    for (std::size_t i = 0; i < length; ++i) {
      ASSERT_NEAR(after(0, i), before(0, i) + 0.5F * before(1, i), 1e-6);
      ASSERT_FLOAT_EQ(after(1, i), std::exp(before(1, i)));
    }
  }
}

}  // namespace
}  // namespace genrekit
