#include <format>
#include <functional>
#include <map>
#include <set>

#include "cli/program.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class TrainAndEvaluate : public Program {
 protected:
  void SetUp() override { write_midi_collection("songs", 6); }

  /// Writes labels.csv, in which each row is a song's path followed by `format_cells(genre, index)`.
  void write_table(const std::string& columns,
                   const std::function<std::string(std::string, int)>& format_cells) {
    std::string table = "path," + columns + '\n';
    for (const char* genre : {"jazz", "rock", "waltz"}) {
      for (int i = 0; i < 6; ++i)
        table += std::format("songs/{}/{}.mid,{}\n", genre, i, format_cells(genre, i));
    }
    scratch.write("labels.csv", table);
  }

  void write_split() {
    write_table("genre,split", [](const std::string& genre, int i) {
      return genre + (i < 3 ? ",train" : i < 4 ? ",Valid" : ",TEST");
    });
  }

  nlohmann::json run_evaluate(StringList arguments = {}) {
    arguments.insert(arguments.begin(), {"evaluate", "labels.csv"});
    return run_for_json(arguments).at(0);
  }

  static std::map<std::string, int> get_folds(const nlohmann::json& result) {
    std::map<std::string, int> folds;
    for (const auto& song : result["methods"][0]["predictions"]) folds[song["path"]] = song["fold"];
    return folds;
  }
};

TEST_F(TrainAndEvaluate, EvaluatesDirectoryAgainstBaseline) {
  const auto result = run_for_json({"evaluate", "songs"}).at(0);
  EXPECT_EQ(result["protocol"], "5 folds, artists kept together (known for 0 of 18 songs)");
  EXPECT_EQ(result["methods"][0]["name"], "auto");
  EXPECT_EQ(result["methods"][0]["accuracy"], 1);
  EXPECT_EQ(result["methods"][0]["macro_f1"], 1);
  EXPECT_EQ(result["methods"][0]["confusion"], nlohmann::json({{6, 0, 0}, {0, 6, 0}, {0, 0, 6}}));
  EXPECT_LE(result["baseline"]["accuracy"], 0.34);
  const std::string text = run_for_output({"evaluate", "songs"});
  EXPECT_TRUE(contains(text, "commonest genre"));
  EXPECT_TRUE(contains(text, "2  rock        .  6  ."));
}

TEST_F(TrainAndEvaluate, FoldsGroupArtistsAndDuplicates) {
  scratch.write("songs/rock/5.mid", read_contents(scratch / "songs/rock/0.mid"));
  write_table("genre,artist", [](const std::string& genre, int i) {
    return std::format("{},{} {}", genre, i % 2 == 0 ? "Trio " + genre : "TRIO  " + genre, i / 2);
  });
  for (const char* seed : {"1", "2"}) {
    auto folds = get_folds(run_evaluate({"--seed", seed}));
    for (const char* partner : {"1", "4", "5"}) {
      EXPECT_EQ(folds["songs/rock/0.mid"], folds[std::format("songs/rock/{}.mid", partner)]);
    }
    EXPECT_EQ(folds["songs/jazz/2.mid"], folds["songs/jazz/3.mid"]);
    EXPECT_NE(folds["songs/jazz/2.mid"], folds["songs/jazz/4.mid"]);
  }
}

TEST_F(TrainAndEvaluate, UsesPredefinedSplitOrFolds) {
  write_split();
  EXPECT_EQ(run_evaluate()["songs"], 6);
  EXPECT_EQ(run_for_json({"train", "labels.csv", "-o", "m"})[0]["songs"], 12);
  EXPECT_EQ(run_evaluate({"--model", "m"})["methods"][0]["predictions"],
            run_evaluate()["methods"][0]["predictions"]);

  write_table("genre,fold", [](const std::string& genre, int i) { return genre + (i < 4 ? ",2" : ",1"); });
  EXPECT_EQ(run_evaluate()["protocol"], "the table's 2 folds");
  EXPECT_EQ(get_folds(run_evaluate())["songs/rock/4.mid"], 1);
}

TEST_F(TrainAndEvaluate, SupportsHoldOutLeaveOneOutAndResubstitution) {
  write_split();
  EXPECT_EQ(run_evaluate({"--test-share", "0.5"})["songs"], 9);
  std::set<int> folds;
  for (const auto& [path, fold] : get_folds(run_evaluate({"--protocol", "leave-one-out"})))
    folds.insert(fold);
  EXPECT_EQ(folds.size(), 18U);
  // The labels are arbitrary, so 1-NN is perfect only under re-substitution.
  write_table("genre", [](const std::string&, int i) { return std::to_string(i % 3); });
  StringList knn_options{"--method", "custom", "--set", "classifier=knn", "--set", "k=1"};
  EXPECT_LT(run_evaluate(knn_options)["methods"][0]["accuracy"], 0.6);
  knn_options.insert(knn_options.end(), {"--protocol", "re-substitution"});
  EXPECT_EQ(run_evaluate(knn_options)["methods"][0]["accuracy"], 1);
}

TEST_F(TrainAndEvaluate, RejectsRenamedTrainingSongsAsTestSet) {
  run_for_output({"train", "songs", "-o", "m"});
  std::filesystem::rename(scratch / "songs", scratch / "moved");
  scratch.write("moved/jazz/0.mid",
                encode_smf(compose_song(SongStyle::jazz, 0), {.format = 0, .division = 96}) + "padding");
  expect_error({"evaluate", "moved", "-m", "m"}, 1, "trained on 18 of these 18 songs");
  EXPECT_EQ(run_for_json({"evaluate", "moved", "-m", "m", "--protocol",
                          "re-substitution"})[0]["methods"][0]["accuracy"],
            1);
}

TEST_F(TrainAndEvaluate, MissingPredictionCountsAsError) {
  write_split();
  scratch.write("songs/jazz/5.mid", encode_smf({decode_hex("00 FF 2F 00")}));
  std::filesystem::remove(scratch / "songs/rock/5.mid");
  const ProcessResult outcome = run_genrekit({"evaluate", "labels.csv", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const auto method = parse_json_lines(outcome.out).at(0)["methods"][0];
  EXPECT_NEAR(method["accuracy"], 4.0 / 6, 1e-9);
  EXPECT_NEAR(method["answered"], 4.0 / 6, 1e-9);
  EXPECT_EQ(method["unanswered"], nlohmann::json({{"error", 1}, {"silent", 1}}));
}

TEST_F(TrainAndEvaluate, SupportsMultiLabelData) {
  write_table("genre",
              [](const std::string& genre, int) { return genre == "waltz" ? genre : genre + "|drums"; });
  run_for_output({"train", "labels.csv", "-o", "m"});
  scratch.write("new.mid", encode_song(SongStyle::rock, 100));
  std::set<std::string> chosen;
  const auto prediction = run_for_json({"predict", "new.mid", "-m", "m"}).at(0);
  for (const auto& genre : prediction["genres"]) {
    if (genre.value("chosen", false)) chosen.insert(genre.value("label", ""));
  }
  EXPECT_EQ(chosen, (std::set<std::string>{"drums", "rock"}));
  EXPECT_EQ(run_evaluate()["methods"][0]["micro_f1"], 1);
}

TEST_F(TrainAndEvaluate, SupportsFlatAndHierarchicalSubgenres) {
  write_table("genre",
              [](const std::string& genre, int) { return genre == "waltz" ? genre : "Band>" + genre; });
  for (const char* steps : {"steps=1", "steps=2"}) {
    run_for_output({"train", "labels.csv", "-o", "m", "--set", steps});
    EXPECT_EQ(run_for_json({"predict", "songs/jazz/0.mid", "-m", "m"})[0]["genres"][0]["label"],
              "Band > jazz");
    EXPECT_EQ(run_evaluate({"--set", steps})["methods"][0]["parent_accuracy"], 1);
  }
}

TEST_F(TrainAndEvaluate, UnusableTrainingDataGivesActionableErrors) {
  write_table("genre", [](const std::string&, int i) { return i % 2 == 0 ? "Rock" : "rock "; });
  expect_error({"train", "labels.csv", "-o", "m"}, 1, "only one genre, 'Rock'; learning needs at least two");

  scratch.write("songs/reggae/0.mid", encode_song(SongStyle::reggae, 0));
  const ProcessResult rare = run_genrekit({"train", "songs", "-o", "m", "--format", "json"});
  EXPECT_TRUE(contains(rare.err, "only one song ('reggae'): a genre needs at least 2 songs, so add more"));
  EXPECT_EQ(parse_json_lines(rare.out).at(0)["genres"].size(), 3U);

  write_audio_collection("songs", 2);
  const std::string model = read_contents(scratch / "m");
  expect_error({"train", "songs", "-o", "m"}, 1, "separate them, or choose with --only");
  EXPECT_TRUE(read_contents(scratch / "m") == model);
  EXPECT_EQ(run_for_json({"train", "songs", "-o", "m", "--only", "audio"})[0]["songs"], 6);
}

TEST_F(TrainAndEvaluate, RejectsInvalidOutputPath) {
  write_split();
  expect_error({"train", "labels.csv", "-o", "labels.csv"}, 2, "is an input");
  expect_error({"train", "labels.csv", "-o", "missing/m"}, 1, "cannot be written");
}

TEST_F(TrainAndEvaluate, FailedWriteKeepsExistingModel) {
  run_for_output({"train", "songs", "-o", "m"});
  const std::string model = read_contents(scratch / "m");
  StringList limited = build_command({"train", "songs", "-o", "m", "--seed", "1", "--no-cache"});
  limited.insert(limited.begin(), {"env", "--ignore-signal=XFSZ", "prlimit", "--fsize=4096"});
  const ProcessResult outcome = run_process(limited);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "cannot be written"));
  EXPECT_TRUE(read_contents(scratch / "m") == model);
}

TEST_F(Program, GroupsAudioByArtistTag) {
  write_audio_collection("clips", 4);
  for (const char* clip : {"clips/rock/0", "clips/rock/3"}) {
    const Path wav = scratch / (std::string(clip) + ".wav");
    run_ffmpeg({"-i", wav, "-metadata", "artist=Same Band", Path(wav).replace_extension(".flac")});
    remove(wav);
  }
  const auto method = run_for_json({"evaluate", "clips", "--folds", "12"})[0]["methods"][0];
  EXPECT_EQ(method["accuracy"], 1);
  EXPECT_EQ(method["predictions"][8]["fold"], method["predictions"][11]["fold"]);
  EXPECT_NE(method["predictions"][8]["fold"], method["predictions"][9]["fold"]);
}

}  // namespace
}  // namespace genrekit::test
