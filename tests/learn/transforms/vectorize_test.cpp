#include "learn/transforms/vectorize.hpp"

#include <gtest/gtest.h>

#include "core/kernels.hpp"

namespace genrekit::learn {
namespace {

TEST(Vectorize, SummarizesFrames) {
  const Rows rows = to_vectors({make_row(Frames{Matrix(2, 2, {1, 5, 3, 5}), Seconds(1)})});
  EXPECT_EQ(std::get<Vector>(*rows.at(0)), (Vector{2, 5, 1, 0}));
}

TEST(Vectorize, UsesOnlySharedTokens) {
  const Matrix rows = stack_rows(to_vectors(
      {make_row(count_tokens({7, 8, 100})), make_row(count_tokens({7, 7, 8, 8})), make_row(count_tokens({9})),
       make_row(count_tokens({9, 200})), make_row(count_tokens({300}))}));
  ASSERT_EQ(rows.columns(), 3U);
  EXPECT_NEAR(dot(rows.row(0), rows.row(1)), 1, 1e-6);
  EXPECT_EQ(dot(rows.row(0), rows.row(2)), 0);
  EXPECT_EQ(dot(rows.row(4), rows.row(4)), 0);
}

TEST(Vectorize, HandlesNoSharedTokens) {
  EXPECT_EQ(stack_rows(to_vectors({make_row(count_tokens({1})), make_row(count_tokens({2}))})), Matrix(2, 1));
}

}  // namespace
}  // namespace genrekit::learn
