#include <sys/stat.h>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class Predict : public Program {
 protected:
  void SetUp() override {
    write_midi_collection("songs", 4);
    run_for_output({"train", "songs", "-o", "m"});
  }

  const std::string jazz_midi = encode_song(SongStyle::jazz, 100);
};

TEST_F(Predict, PredictsUnseenSongsInInputOrder) {
  scratch.write("z.mid", jazz_midi);
  scratch.write("[new] rock [mid]/a.mid", encode_song(SongStyle::waltz, 101));
  const auto predictions = run_for_json({"predict", "z.mid", "[new] rock [mid]", "--model", "m"});
  ASSERT_EQ(predictions.size(), 2U);
  EXPECT_EQ(predictions[0]["path"], "z.mid");
  EXPECT_EQ(predictions[0]["status"], "ok");
  EXPECT_EQ(predictions[0]["genres"][0]["label"], "jazz");
  EXPECT_EQ(predictions[1]["genres"][0]["label"], "waltz");
  double total = 0;
  for (const auto& genre : predictions[0]["genres"]) total += genre["probability"].get<double>();
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_EQ(run_for_json({"predict", "z.mid", "--model", "m", "--top", "1"})[0]["genres"].size(), 1U);
  EXPECT_TRUE(contains(run_for_output({"predict", "z.mid", "-m", "m"}), "\nz.mid  jazz "));
}

TEST_F(Predict, ResultIsIndependentOfThreadsCacheAndBatch) {
  const StringList arguments{"predict", "songs", "-m", "m", "--format", "json"};
  const std::string expected_output = run_for_output(arguments);
  for (const StringList& extra : {StringList{"--threads", "1"}, {"--threads", "3", "--no-cache"}}) {
    StringList varied = extra;
    varied.insert(varied.end(), arguments.begin(), arguments.end());
    EXPECT_EQ(run_for_output(varied), expected_output);
  }
  EXPECT_TRUE(contains(expected_output,
                       run_for_output({"predict", "songs/rock/2.mid", "-m", "m", "--format", "json"})));
  run_for_output({"train", "songs", "-o", "again", "--threads", "1", "--no-cache"});
  EXPECT_TRUE(read_contents(scratch / "again") == read_contents(scratch / "m"));
}

TEST_F(Predict, ReportsUnreadableFilesAndContinues) {
  scratch.write("in/a empty.mid", "");
  scratch.write("in/b text.mp3", std::string(3000, 'x'));
  create_symlink(scratch / "gone", scratch / "in/c dangling.wav");
  ASSERT_EQ(mkfifo((scratch / "in/d pipe.mp3").c_str(), 0600), 0);
  scratch.write("in/e.mid", jazz_midi);
  const ProcessResult outcome = run_genrekit({"predict", "in", "-m", "m", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const auto predictions = parse_json_lines(outcome.out);
  ASSERT_EQ(predictions.size(), 5U);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(predictions[i]["status"], "error");
    EXPECT_TRUE(predictions[i]["genres"].empty());
    EXPECT_EQ(split(outcome.err, '\n')[i],
              "genrekit: " + predictions[i].value("path", "") + ": " + predictions[i].value("message", "?"));
  }
  EXPECT_EQ(predictions[4]["status"], "ok");
  EXPECT_TRUE(contains(outcome.err, "4 files could not be read"));
}

TEST_F(Predict, SilentAndRepairedFilesAreNotErrors) {
  scratch.write("silent.mid", encode_smf({decode_hex("00 FF 2F 00")}));
  scratch.write("cut.mid", jazz_midi.substr(0, jazz_midi.size() - 40));
  const auto predictions = run_for_json({"predict", "silent.mid", "cut.mid", "-m", "m"});
  EXPECT_EQ(predictions[0]["status"], "silent");
  EXPECT_TRUE(predictions[0]["genres"].empty());
  EXPECT_EQ(predictions[1]["genres"][0]["label"], "jazz");
  EXPECT_FALSE(predictions[1]["notes"].empty());
  EXPECT_EQ(run_for_json({"predict", "silent.mid", "cut.mid", "-m", "m"}), predictions);
}

TEST_F(Predict, UnusualPathsRoundTrip) {
  const StringList names{"موال.mid", "say \"hi\",\nyou.mid", "caf\xE9.mid", "-v.mid", "[a,b]"};
  for (const std::string& name : names) scratch.write(name, jazz_midi);
  StringList arguments{"predict", "-m", "m", "--"};
  arguments.insert(arguments.end(), names.begin(), names.end());
  const auto predictions = run_for_json(arguments);
  ASSERT_EQ(predictions.size(), names.size());
  for (const std::size_t i : {0, 1, 3, 4}) {
    EXPECT_EQ(predictions[i]["path"], names[i]);
    EXPECT_FALSE(predictions[i].contains("path_base64"));
  }
  EXPECT_EQ(predictions[2]["path_base64"], "Y2Fm6S5taWQ=");

  arguments.insert(arguments.begin(), {"--format", "csv"});
  const std::string csv = run_for_output(arguments);
  EXPECT_TRUE(is_utf8(csv));
  for (const char* expected :
       {"\n\"say \"\"hi\"\",\nyou.mid\",ok,jazz,", ",Y2Fm6S5taWQ=\n", "\n./-v.mid,ok,"}) {
    EXPECT_TRUE(contains(csv, expected));
  }
}

TEST_F(Predict, LabelsAreEscaped) {
  std::filesystem::rename(scratch / "songs/jazz", scratch / "songs/=1+1");
  std::filesystem::rename(scratch / "songs/rock", scratch / "songs/<script>");
  run_for_output({"train", "songs", "-o", "m"});
  scratch.write("a.mid", jazz_midi);
  EXPECT_TRUE(
      contains(run_for_output({"predict", "a.mid", "-m", "m", "--format", "csv"}), "a.mid,ok,'=1+1,"));
  EXPECT_EQ(run_for_json({"predict", "a.mid", "-m", "m"})[0]["genres"][0]["label"], "=1+1");
  EXPECT_EQ(run_for_json({"predict", "songs/<script>", "-m", "m"})[0]["genres"][0]["label"], "<script>");
}

TEST_F(Predict, RejectsCorruptModel) {
  const std::string model = read_contents(scratch / "m");
  const auto flip_bit = [&](std::size_t index) {
    return std::string(model).replace(index, 1, 1, model[index] ^ 64);
  };
  for (const auto& [bytes, expected_message] : {std::pair(model.substr(0, model.size() / 2), "truncated"),
                                                {model.substr(0, 10), "truncated"},
                                                {flip_bit(model.size() / 2), "modified"},
                                                {model + 'x', "modified"},
                                                {flip_bit(8), "newer version of genrekit"},
                                                {jazz_midi, "not a genrekit model"}}) {
    scratch.write("bad", bytes);
    expect_error({"predict", "songs", "-m", "bad"}, 1, expected_message);
  }
}

TEST_F(Predict, RejectsInputOfOtherModality) {
  write_audio_collection("clips", 1);
  const ProcessResult outcome = run_genrekit({"predict", "clips/rock", "-m", "m"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "clips/rock/0.wav: is audio, and this model is for MIDI"));
}

TEST_F(Program, UsageErrorExitsWithStatusTwo) {
  expect_error({}, 2, "the command is missing");
  expect_error({"guess"}, 2, "guess");
  expect_error({"predict"}, 2, "PATH is required");
  expect_error({"predict", "a", "--loud"}, 2, "--loud");
  expect_error({"predict", "a", "--model", ""}, 2, "needs a path");
  expect_error({"predict", "a", "--top", "-1"}, 2, "--top cannot be '-1'");
  expect_error({"predict", "a", "--format", "xml"}, 2, "table, json, csv");
  expect_error({"train", "a", "-o", "m", "--method", "magic"}, 2, "choose from: auto");
  expect_error({"train", "a", "-o", "m", "--set", "k=3"}, 2, "no setting 'k'");
  expect_error({"train", "a", "-o", "m", "--set", "balance=nan"}, 2, "allowed: 0 to 1");
  expect_error({"evaluate", "a", "--method", "custom", "--set", "transforms=vocabulary"}, 2, "takes vector");
}

TEST_F(Program, HelpAndMethodsListOptions) {
  EXPECT_TRUE(contains(run_for_output({"--help"}), "evaluate"));
  EXPECT_TRUE(contains(run_for_output({"train", "--help"}), "genrekit train labels.csv"));
  const auto entry = run_for_json({"methods", "auto"}).front();
  EXPECT_EQ(entry["input"], nlohmann::json({"audio", "MIDI"}));
  EXPECT_EQ(entry["options"][0]["name"], "balance");
}

}  // namespace
}  // namespace genrekit::test
