#include "evaluate/audit/checks.hpp"

#include <gtest/gtest.h>

#include "evaluate/fixtures.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "support/recorder.hpp"

namespace genrekit::evaluate {
namespace {

TEST(AuditChecks, CleanDatasetHasNoFindings) {
  const std::vector<dataset::Song> songs = test::make_identified_songs(10);
  EXPECT_TRUE(check_duplicates(songs).empty());
  EXPECT_TRUE(check_distribution(songs).empty());
}

TEST(AuditChecks, NearDuplicateAcrossGenresAndSplitHasThreeFindings) {
  std::vector<dataset::Song> songs = test::make_identified_songs(10);
  songs[3].duplicate_group = songs[0].duplicate_group;
  songs[3].held_out = true;
  const Findings findings = check_duplicates(songs);
  ASSERT_EQ(findings.size(), 3U);
  EXPECT_EQ(findings[0].check, Check::near_duplicate);
  EXPECT_EQ(findings[1].summary, "1 in jazz, 1 in rock");
  EXPECT_EQ(findings[2].summary, "1 in test, 1 in train");
  EXPECT_EQ(findings[2].songs, (learn::Indices{0, 3}));
}

TEST(AuditChecks, FlagsOnlyTheMislabeledSong) {
  std::vector<dataset::Song> songs = test::make_identified_songs(12);
  learn::Rows rows;
  for (const dataset::Song& song : songs)
    rows.push_back(learn::make_row(Vector{song.genres.front() == "jazz" ? 0.0F : 1.0F}));
  songs[7].genres = {"rock"};
  test::RecordingReporter recorder;
  const Findings findings = check_labels(songs, rows, learn::make_vector_knn({.k = 7}), {recorder});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].songs, learn::Indices{7});
}

}  // namespace
}  // namespace genrekit::evaluate
