#include "cli/program.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

TEST_F(Program, TrainReportsPrecisionAndCoverage) {
  write_midi_collection("songs", 8);
  const std::string summary = run_for_output({"train", "songs", "-o", "m"});
  EXPECT_TRUE(
      contains(summary.substr(summary.rfind("\n\n")), "On songs it has not heard, this model can tag"));
  EXPECT_TRUE(contains(summary, "% of tracks at 90% precision"));
  const auto info = run_for_json({"train", "songs", "-o", "m", "--precision", "0.8"}).at(0);
  EXPECT_EQ(info["precision"], 0.8);
  EXPECT_GT(info["coverage"], 0.8);
  EXPECT_EQ(run_for_json({"info", "m"}).at(0)["coverage"], info["coverage"]);
}

TEST_F(Program, OutOfDistributionGenreIsMostlyUnsure) {
  write_midi_collection("songs", 12);
  run_for_output({"train", "songs", "-o", "m"});
  const auto measure_coverage = [&](SongStyle style) {
    for (int i = 0; i < 10; ++i)
      scratch.write("new/" + std::to_string(i) + ".mid", encode_song(style, 100 + i));
    int ok_count = 0;
    for (const auto& prediction : run_for_json({"predict", "new", "--model", "m"}))
      ok_count += prediction["status"] == "ok" ? 1 : 0;
    return ok_count / 10.0;
  };
  EXPECT_GE(measure_coverage(SongStyle::jazz), 0.8);
  EXPECT_LE(measure_coverage(SongStyle::reggae), 0.3);
  EXPECT_LE(measure_coverage(SongStyle::dance), 0.3);
}

TEST_F(Program, OtherMethodsMeasurePrecisionOnRequest) {
  write_midi_collection("songs", 8);
  EXPECT_TRUE(
      contains(run_for_output({"train", "songs", "-o", "m", "--method", "two-step"}), "was not measured"));
  expect_error({"predict", "songs", "--model", "m", "--precision", "0.9"}, 2,
               "train it again with --precision");
  run_for_output({"train", "songs", "-o", "m", "--method", "two-step", "--precision", "0.9"});
  EXPECT_EQ(
      run_for_json({"predict", "songs/jazz/0.mid", "--model", "m", "--precision", "0.7"}).at(0)["status"],
      "ok");
  expect_error({"predict", "songs", "--model", "m", "--precision", "90"}, 2, "--precision");
}

TEST_F(Program, TinyOrDuplicatedTrainingSetHasZeroCoverage) {
  write_midi_collection("few", 2);
  EXPECT_TRUE(contains(run_for_output({"train", "few", "-o", "m"}), "cannot promise 90% precision"));
  for (int i = 0; i < 20; ++i) {
    const std::string name = (i < 10 ? "copies/a/" : "copies/b/") + std::to_string(i) + ".mid";
    scratch.write(name, encode_song(SongStyle::rock, 1));
  }
  EXPECT_EQ(run_for_json({"train", "copies", "-o", "m"}).at(0)["coverage"], 0);
  EXPECT_EQ(run_for_json({"predict", "few/jazz/0.mid", "--model", "m"}).at(0)["status"], "unsure");
  EXPECT_TRUE(contains(run_for_output({"predict", "few/jazz/0.mid", "--model", "m"}),
                       "has not shown a precision of 90%"));
}

TEST_F(Program, ParentGenreFallbackListsSubgenresAndIsExplained) {
  for (int i = 0; i < 40; ++i) {
    const Path directory = Path("songs") / (i < 20 ? "Jazz" : "Rock") / (i % 2 == 0 ? "Even" : "Odd");
    scratch.write(directory / (std::to_string(i) + ".mid"),
                  encode_song(i < 20 ? SongStyle::jazz : SongStyle::rock, i));
  }
  run_for_output({"train", "songs", "--subgenres", "-o", "m"});
  scratch.write("new.mid", encode_song(SongStyle::jazz, 77));
  const auto prediction = run_for_json({"predict", "new.mid", "--model", "m"}).at(0);
  EXPECT_EQ(prediction["status"], "ok");
  EXPECT_EQ(prediction["genres"][0]["label"], "Jazz");
  EXPECT_EQ(prediction["subgenres"].size(), 4U);
  EXPECT_TRUE(contains(run_for_output({"explain", "new.mid", "--model", "m"}), "Jazz > "));
  EXPECT_TRUE(contains(run_for_output({"explain", "new.mid", "--model", "m", "--genre", "Rock > Odd"}),
                       "Rock > Odd"));
}

TEST_F(Program, PlaylistTitleIsLabelIfItMatchesFileName) {
  write_midi_collection("songs", 2);
  scratch.write("R&B_Soul - Slow.m3u8", "#PLAYLIST:R&B/Soul > Slow\nsongs/jazz/0.mid\nsongs/jazz/1.mid\n");
  scratch.write("Renamed.m3u8", "#PLAYLIST:Rock\nsongs/rock/0.mid\nsongs/rock/1.mid\n");
  const auto genres =
      run_for_json({"train", "R&B_Soul - Slow.m3u8", "Renamed.m3u8", "-o", "m"}).at(0)["genres"];
  EXPECT_EQ(genres[0]["label"], "R&B/Soul > Slow");
  EXPECT_EQ(genres[1]["label"], "Renamed");
}

}  // namespace
}  // namespace genrekit::test
