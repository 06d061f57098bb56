// Tests of the methods rhythm-network and two-step.

#include <algorithm>
#include <format>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class SymbolicMethods : public Program {
 protected:
  void SetUp() override {
    for (const auto& [genre, style] : {std::pair("band/jazz", SongStyle::jazz),
                                       {"band/rock", SongStyle::rock},
                                       {"club/dance", SongStyle::dance},
                                       {"club/reggae", SongStyle::reggae}}) {
      for (std::size_t i = 0; i < 5; ++i)
        scratch.write(std::format("songs/{}/{}.mid", genre, i), encode_song(style, i));
    }
  }

  /// Trains the model `m`, and returns the output of `info` for it.
  std::string train_and_describe(const std::string& method, const StringList& settings = {}) const {
    StringList arguments{"train", "songs", "--subgenres", "--method", method, "-o", "m"};
    for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
    run_for_output(arguments);
    return run_for_output({"info", "m"});
  }

  std::string predict_genre(SongStyle style) const {
    scratch.write("new.mid", encode_song(style, 99));
    return run_for_json({"predict", "new.mid", "--model", "m"}).at(0)["genres"][0]["label"];
  }

  StringList export_column_names(StringList options) const {
    options.insert(options.begin(), {"features", "songs/band/jazz/0.mid", "-o", "f.csv"});
    run_for_output(options);
    StringList columns = split(split(read_contents(scratch / "f.csv"), '\n').front(), ',');
    columns.erase(columns.begin());
    return columns;
  }
};

TEST_F(SymbolicMethods, RhythmNetworkPredictsAndDescribesTransitions) {
  const std::string info = train_and_describe("rhythm-network");
  EXPECT_EQ(predict_genre(SongStyle::jazz), "band > jazz");
  EXPECT_TRUE(contains(info, "Transition probabilities, 18 by 18"));
  EXPECT_TRUE(contains(info, "LDA from 324 features"));
  EXPECT_TRUE(contains(info.substr(info.find("lda_1")), "eighth>"));
  EXPECT_FALSE(contains(info, "dropped as identical to another: 0"));
  EXPECT_EQ(export_column_names({"--model", "m"}).size(), 324U);
  EXPECT_EQ(export_column_names({"--features", "rhythm-network"}).back(), "breve>breve");

  scratch.write("waltz.mid", encode_song(SongStyle::waltz, 0));
  EXPECT_EQ(run_for_json({"predict", "waltz.mid", "--model", "m"}).at(0)["status"], "not-applicable");
}

TEST_F(SymbolicMethods, RhythmNetworkAppliesSettings) {
  const std::string info = train_and_describe(
      "rhythm-network", {"projection=pca", "components=2", "classifier=quadratic-bayes", "nodes=6", "order=2",
                         "instruments=on", "intensity=on", "drop-identical=off"});
  EXPECT_TRUE(contains(info, "PCA from 36 features to 2"));
  EXPECT_TRUE(contains(info, ".cymbal."));
  EXPECT_FALSE(contains(info, "dropped as identical"));
  EXPECT_EQ(std::ranges::count(export_column_names({"--model", "m"}).front(), '>'), 2);
}

TEST_F(SymbolicMethods, TwoStepListsWeightsAndChiSquaredTests) {
  const std::string info = train_and_describe("two-step", {"exponential-check=on"});
  EXPECT_TRUE(contains(info, "Two steps: one of 2 parents"));
  EXPECT_TRUE(contains(info, "AHP weights of 104 features"));
  EXPECT_TRUE(contains(info, "chord.V in band > jazz: chi-squared"));
  EXPECT_EQ(run_for_json({"predict", "songs/club/dance/1.mid", "--model", "m"}).at(0)["genres"][0]["label"],
            "club > dance");
  EXPECT_EQ(export_column_names({"--features", "two-step"}).size(), 104U);
}

TEST_F(SymbolicMethods, TwoStepAppliesSettings) {
  const std::string info =
      train_and_describe("two-step", {"steps=1", "classifier=knn", "selection=off", "group=interval"});
  EXPECT_TRUE(contains(info, "AHP weights of 12 features, 12 of them kept"));
  EXPECT_FALSE(contains(info, "Two steps"));
  EXPECT_EQ(export_column_names({"--features", "two-step", "--set", "group=pitch"}).size(), 80U);
}

}  // namespace
}  // namespace genrekit::test
