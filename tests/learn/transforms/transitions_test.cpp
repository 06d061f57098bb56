#include "learn/transforms/transitions.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "learn/fixtures.hpp"

namespace genrekit::learn {
namespace {

using Strings = std::vector<std::string>;

/// Counts the paths of `length` states in a string of the letters a to e.
Row count_paths(std::string_view word, std::size_t length = 2) {
  std::vector<std::uint64_t> paths;
  for (; word.size() >= length; word.remove_prefix(1)) {
    std::uint64_t& path = paths.emplace_back();
    for (const char letter : word.substr(0, length)) path = path << state_bits | (letter - 'a' + 1);
  }
  return make_row(count_tokens(paths));
}

FittedTransform fit_transition_matrix(const Rows& rows, std::size_t states) {
  return make_transition_matrix({states, {"a", "b", "c", "d", "e"}}).fit({rows, {}, {}});
}

Vector transform_row(const Transform& transform, const Row& row) {
  return std::get<Vector>(*transform.apply({row}).at(0));
}

TEST(Transitions, KeepMostFrequentStatesAndNormalizeRows) {
  const FittedTransform transform = fit_transition_matrix({count_paths("ddbdda"), count_paths("bbc")}, 2);
  EXPECT_EQ(transform->get_output_columns({}), (Strings{"b>b", "b>d", "d>b", "d>d"}));
  EXPECT_EQ(transform_row(*transform, count_paths("ddddbcde")), (Vector{0, 0, 0.25, 0.75}));
}

TEST(Transitions, IncludeUnobservedStates) {
  EXPECT_EQ(fit_transition_matrix({count_paths("eee")}, 3)->get_output_columns({}).size(), 9U);
}

TEST(Transitions, HaveOneRowPerFrequentPrefix) {
  const FittedTransform transform = fit_transition_matrix({count_paths("aabaabaaa", 3)}, 2);
  EXPECT_EQ(transform->get_output_columns({}), (Strings{"a>a>a", "a>a>b", "a>b>a", "a>b>b"}));
  EXPECT_EQ(transform_row(*transform, count_paths("aaabb", 3)), (Vector{0.5, 0.5, 0, 1}));
}

TEST(Transitions, SerializationRoundTrips) {
  const FittedTransform transform = fit_transition_matrix({count_paths("abcabd")}, 3);
  Writer writer;
  save_step(writer, *transform);
  Reader reader(writer.bytes());
  const FittedTransform loaded = load_transform(reader);
  EXPECT_EQ(transform_row(*loaded, count_paths("abcba")), transform_row(*transform, count_paths("abcba")));
  EXPECT_EQ(loaded->describe({}), transform->describe({}));
}

TEST(Transitions, RejectInvalidTokens) {
  EXPECT_THAT([&] { return fit_transition_matrix({count_paths("az")}, 2); },
              throws<UsageError>("0x1001a is not a valid state path"));
  EXPECT_THAT([&] { return fit_transition_matrix({count_paths("ab", 1)}, 2); },
              throws<UsageError>("0x1 is not a valid state path"));
  EXPECT_THAT([&] { return fit_transition_matrix({count_paths("abc"), count_paths("abc", 3)}, 2); },
              throws<UsageError>("0x1 is not a valid state path"));
}

}  // namespace
}  // namespace genrekit::learn
