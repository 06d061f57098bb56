#include "evaluate/protocol.hpp"

#include <gmock/gmock.h>

#include "evaluate/fixtures.hpp"
#include "evaluate/split_leaks.hpp"
#include "support/recorder.hpp"

namespace genrekit::evaluate {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class SplitPlanning : public testing::Test {
 protected:
  SplitPlan plan_splits(const ProtocolOptions& options = {}, std::uint64_t seed = 0) {
    return make_split_plan(songs, dataset::encode_labels(songs).labels, options, {recorder, nullptr, seed});
  }

  std::vector<dataset::Song> songs = test::make_identified_songs(20);
  test::RecordingReporter recorder;
};

TEST_F(SplitPlanning, GeneratedSplitsNeverLeakArtistsOrDuplicates) {
  songs[3].duplicate_group = songs[0].duplicate_group;
  for (const Protocol protocol : {Protocol::folds, Protocol::hold_out, Protocol::leave_one_out}) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const SplitPlan plan = plan_splits({.protocol = protocol}, seed);
      ASSERT_FALSE(plan.splits.empty());
      EXPECT_TRUE(find_split_leaks(songs, plan.splits).empty()) << plan.description << ", seed " << seed;
    }
  }
}

TEST_F(SplitPlanning, NaivePlanKeepsTheFoldCountButLeaks) {
  const SplitPlan grouped = plan_splits();
  EXPECT_EQ(grouped.description, "5 folds, artists kept together");
  const SplitPlan naive =
      make_naive_plan(grouped, dataset::encode_labels(songs).labels, Protocol::automatic, 0);
  EXPECT_EQ(naive.splits.size(), 5U);
  EXPECT_GT(find_split_leaks(songs, naive.splits).size(), songs.size() / 2);
}

TEST_F(SplitPlanning, TableFoldsAreInNaturalOrder) {
  for (std::size_t i = 0; i < songs.size(); ++i) songs[i].fold = std::to_string(i / 6 + 1);
  const SplitPlan plan = plan_splits();
  ASSERT_EQ(plan.splits.size(), 10U);
  EXPECT_EQ(plan.splits.back().test, (learn::Indices{54, 55, 56, 57, 58, 59}));
}

TEST_F(SplitPlanning, TableSplitReportsDuplicateLeaksBeforeArtistLeaks) {
  songs[0].held_out = songs[3].held_out = true;
  songs[3].duplicate_group = songs[4].duplicate_group;
  const std::vector<SplitLeak> leaks = find_split_leaks(songs, plan_splits().splits);
  ASSERT_EQ(leaks.size(), 2U);
  EXPECT_EQ(leaks[0].cause, SplitLeak::Cause::artist);
  EXPECT_EQ(leaks[1].cause, SplitLeak::Cause::duplicate);
  EXPECT_EQ(leaks[1].source, "4.mid");
}

TEST_F(SplitPlanning, RejectsDatasetsThatCannotBeSplit) {
  for (dataset::Song& song : songs) song.artist = "one artist";
  EXPECT_THAT([&] { plan_splits(); }, ThrowsMessage<Error>(HasSubstr("into folds grouped by artist")));
  for (dataset::Song& song : songs) song.held_out = true;
  EXPECT_THAT([&] { plan_splits(); }, ThrowsMessage<Error>(HasSubstr("every song's split is 'test'")));
}

TEST(ProtocolOptions, SingleOptionSelectsItsProtocol) {
  EXPECT_EQ(resolve_protocol_options({.folds = 3, .test_fraction = 0}).protocol, Protocol::folds);
  EXPECT_EQ(resolve_protocol_options({.folds = 0, .test_fraction = 0.2}).protocol, Protocol::hold_out);
  EXPECT_EQ(resolve_protocol_options({.folds = 0, .test_fraction = 0}).protocol, Protocol::automatic);
}

}  // namespace
}  // namespace genrekit::evaluate
