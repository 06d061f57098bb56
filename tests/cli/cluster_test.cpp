#include <algorithm>

#include "cli/program.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class Cluster : public Program {
 protected:
  void SetUp() override { write_midi_collection("songs", 4); }

  nlohmann::json run_cluster(StringList options) const {
    options.insert(options.begin(), {"cluster", "songs"});
    return run_for_json(options).at(0);
  }
};

TEST_F(Cluster, ClustersMatchGenres) {
  const auto result = run_cluster({});
  EXPECT_EQ(result["clusters"].size(), 3U);
  EXPECT_EQ(result["adjusted_rand"], 1);
  EXPECT_EQ(result["merges"].back()[3], 12);
  EXPECT_TRUE(contains(run_for_output({"cluster", "songs"}), "purity 100.0%"));
  const std::string table = run_for_output({"cluster", "songs", "--format", "csv", "-k", "1"});
  EXPECT_TRUE(contains(table, "\nsongs/waltz/3.mid,1,waltz,"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 13);
}

TEST_F(Cluster, ReportsPurityAndRandIndexOfCoarserCut) {
  // Of 66 pairs, 34 share a cluster and 18 a genre, and those 18 share both.
  const auto result = run_cluster({"-k", "2"});
  EXPECT_NEAR(result["purity"].get<double>(), 8.0 / 12, 1e-9);
  EXPECT_NEAR(result["adjusted_rand"].get<double>(), (18 - 34.0 * 18 / 66) / (26 - 34.0 * 18 / 66), 1e-9);
}

TEST_F(Cluster, SupportsEveryLinkage) {
  for (const char* linkage : {"single", "complete", "average", "weighted", "centroid", "median"})
    EXPECT_EQ(run_cluster({"--linkage", linkage, "--transforms", "standardise,pca", "--set",
                           "components=2"})["purity"],
              1)
        << linkage;
}

TEST_F(Cluster, AcceptsUnlabeledSongs) {
  const auto result =
      run_for_json({"cluster", "songs/jazz", "songs/rock", "songs/waltz/0.mid", "songs/waltz/1.mid"}).at(0);
  EXPECT_TRUE(result["genres"].empty());
  EXPECT_EQ(result["clusters"].size(), 3U);
  EXPECT_EQ(result["songs"][0]["cluster"], result["songs"][3]["cluster"]);
  EXPECT_TRUE(contains(run_for_output({"cluster", "songs", "--unlabelled"}), "such as"));
}

TEST_F(Cluster, AcceptsTokensAndModelColumns) {
  const auto tokens = run_cluster({"--features", "rhythm-transitions"});
  EXPECT_EQ(tokens["songs"].size(), 8U);
  EXPECT_EQ(tokens["purity"], 1);
  run_for_output({"train", "songs", "--method", "rhythm-network", "-o", "m"});
  EXPECT_EQ(run_cluster({"--model", "m"})["merges"],
            run_cluster({"--features", "rhythm-transitions", "--transforms", "transitions"})["merges"]);
}

TEST_F(Cluster, AcceptsFramesAndGaussians) {
  write_audio_collection("sounds", 2);
  for (const char* features : {"mfcc", "gaussian"})
    EXPECT_EQ(run_for_json({"cluster", "sounds", "--features", features}).at(0)["purity"], 1) << features;
}

TEST_F(Cluster, DendrogramShowsSongsOrBranches) {
  scratch.write("songs/jazz/<b>.mid", encode_song(SongStyle::jazz, 9));
  run_cluster({"-o", "tree.svg"});
  EXPECT_TRUE(contains(read_contents(scratch / "tree.svg"), "&#60;b&#62;.mid (jazz)"));
  run_cluster({"-o", "tree.svg", "--rows", "3"});
  EXPECT_TRUE(contains(read_contents(scratch / "tree.svg"), "5 songs, 100% jazz"));
}

TEST_F(Cluster, ContinuesAfterUnreadableFile) {
  scratch.write("songs/jazz/bad.mid", "MThd");
  const ProcessResult outcome = run_genrekit({"cluster", "songs"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "bad.mid"));
  EXPECT_TRUE(contains(outcome.out, "12 songs in 3 clusters"));
}

TEST_F(Cluster, RejectsInvalidArguments) {
  expect_error({"cluster", "songs", "-k", "13"}, 2, "song count 12 is less than the cluster count 13");
  expect_error({"cluster", "songs", "--linkage", "nearest"}, 2, "ward, single");
  expect_error({"cluster", "songs", "--set", "components=2"}, 2, "no setting 'components'");
  expect_error({"cluster", "songs", "--transforms", "vocabulary"}, 2, "takes tokens");
  expect_error({"cluster", "songs/jazz", "--transforms", "lda"}, 2, "needs a genre for every song");
  expect_error({"cluster", "songs", "-o", "tree.png"}, 2, ".svg");
  expect_error({"cluster", "songs/jazz/0.mid"}, 1, "at least 2 songs");
}

}  // namespace
}  // namespace genrekit::test
