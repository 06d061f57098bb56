
#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/strum.hpp"

namespace genrekit::test {
namespace {

class ChordsCommand : public Program {
 protected:
  ChordsCommand() {
    scratch.write("music/song.wav", encode_wav(synthesize_chords(make_turnaround(2), Seconds(1.5), -0.2)));
  }
};

TEST_F(ChordsCommand, PrintsChordSheet) {
  const std::string sheet = run_for_output({"chords", "music/song.wav"});
  for (const char* expected : {"Key: D major", "Tuning: A = 43", "0:00.0 D ", " Bm ", " A7\n"})
    EXPECT_TRUE(contains(sheet, expected));
  EXPECT_EQ(run_for_output({"chords", "music/song.wav"}), sheet) << "from the cache";
  EXPECT_EQ(run_for_output({"chords", "music/song.wav", "--no-cache", "--threads", "1"}), sheet);
}

TEST_F(ChordsCommand, CsvAndLabRowsMatch) {
  const StringList rows =
      split(run_for_output({"chords", "music/song.wav", "--format", "csv", "-o", "song.lab"}), '\n');
  const StringList lab = split(read_contents(scratch / "song.lab"), '\n');
  EXPECT_EQ(rows.at(0), "start,end,chord");
  const StringList names{"D:maj", "B:min", "G:maj", "A:7"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const StringList row = split(rows.at(i + 1), ',');
    const StringList line = split(lab.at(i), ' ');
    EXPECT_NEAR(std::stod(row.at(1)), 1.5 * (i + 1), 0.1);
    EXPECT_EQ(std::stod(row[0]), std::stod(line.at(0)));
    EXPECT_EQ(row.at(2), names[i]);
    EXPECT_EQ(line.at(2), names[i]);
  }
  EXPECT_TRUE(contains(run_for_output({"chords", "music", "--format", "csv"}),
                       "path,start,end,chord\nmusic/song.wav,0,"));
}

TEST_F(ChordsCommand, ContinuesAfterMissingAndSilentFiles) {
  scratch.write("silence.wav", encode_wav({std::vector<float>(22050)}));
  const ProcessResult outcome =
      run_genrekit({"chords", "missing.mp3", "silence.wav", "music", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const auto songs = parse_json_lines(outcome.out);
  ASSERT_EQ(songs.size(), 3);
  EXPECT_EQ(songs[0]["status"], "error");
  EXPECT_EQ(songs[1]["status"], "silent");
  EXPECT_EQ(songs[1]["chords"], R"([{"start": 0, "end": 1, "chord": "N"}])"_json);
  EXPECT_EQ(songs[2]["key"], "D major");
  EXPECT_NEAR(songs[2]["tuning_cents"].get<double>(), -20, 3);
}

TEST_F(ChordsCommand, RejectsInvalidOutputAndKeepsExistingFile) {
  expect_error({"chords", "music/song.wav", "-o", "music/song.wav"}, 2, "must end in .lab");
  expect_error({"chords", "music", "-o", "all.lab"}, 2, "one file");
  scratch.write("old.lab", "0 1 N\n");
  expect_error({"chords", "missing.mp3", "-o", "old.lab"}, 1, "missing.mp3");
  EXPECT_EQ(read_contents(scratch / "old.lab"), "0 1 N\n");
}

TEST_F(ChordsCommand, FeatureSetsAcceptFrameAndHopSettings) {
  const auto export_features = [&](const std::string& feature_set, const std::string& hop) {
    return run_for_output({"features", "music", "--features", feature_set, "--set", "frame=4096", "--set",
                           "hop=" + hop, "-o", "out.npy"});
  };
  EXPECT_TRUE(contains(export_features("log-spectrogram", "2048"), "65 rows by 256 columns"));
  EXPECT_TRUE(contains(export_features("nnls-chroma", "2048"), "65 rows by 24 columns"));
  EXPECT_TRUE(contains(export_features("chroma", "4096"), "33 rows by 12 columns"));
  EXPECT_TRUE(contains(run_for_output({"features", "music", "--features", "chords", "-o", "out.npy"}),
                       "1 row by 57 columns"));
  expect_error({"features", "music", "--features", "chroma", "--set", "frame=3", "-o", "out.npy"}, 2,
               "frame");
}

}  // namespace
}  // namespace genrekit::test
