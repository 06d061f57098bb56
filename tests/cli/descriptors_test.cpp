#include <cmath>
#include <numeric>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

class AudioDescriptors : public Program {
 protected:
  void SetUp() override {
    scratch.write("song.wav", encode_wav(synthesize_music(Style::rock, 9, Seconds(6))));
    scratch.write("silence.wav", encode_wav({std::vector<float>(66150)}));
  }

  /// Extracts `features` from song.wav, and returns the values of each column.
  std::map<std::string, std::vector<double>> extract_columns(const std::string& features,
                                                             const StringList& settings = {}) {
    StringList arguments{"features", "song.wav", "--features", features, "-o", "f.csv"};
    for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
    run_for_output(arguments);
    const StringList lines = split(read_contents(scratch / "f.csv"), '\n');
    const StringList names = split(lines.at(0), ',');
    std::map<std::string, std::vector<double>> values;
    for (std::size_t line = 1; line < lines.size(); ++line) {
      const StringList cells = split(lines[line], ',');
      for (std::size_t i = 1; i < cells.size(); ++i) values[names[i]].push_back(std::stod(cells[i]));
    }
    return values;
  }

  void expect_invalid_setting(const std::string& features, const std::string& setting,
                              std::string_view expected_message) {
    expect_error({"features", "song.wav", "--features", features, "--set", setting, "-o", "f.csv"}, 2,
                 expected_message);
  }
};

TEST_F(AudioDescriptors, FeatureSetsConcatenateWithSharedOptions) {
  const auto joined = extract_columns(
      "mfcc,mel-spectrogram,deltas,double-deltas,shifted-deltas,lpc,zero-crossings,energy,centroid,flux,roll-"
      "off",
      {"convention=classic", "frame=1000", "hop=2205", "bands=20", "coefficients=4", "sdc-k=2",
       "lpc-order=3"});
  EXPECT_EQ(joined.size(), 1 + 4 + 20 + 4 + 4 + 2 * 4 + 3 + 5);
  EXPECT_EQ(joined.at("shifted_delta1.4").size(), 60);
  EXPECT_EQ(joined.at("seconds")[1], 0.1);
}

TEST_F(AudioDescriptors, SummariesAndGaussiansMatchFrameStatistics) {
  const std::vector<double> energies = extract_columns("energy").at("energy");
  double mean = 0;
  double variance = 0;
  for (const double energy : energies) mean += energy / energies.size();
  for (const double energy : energies) variance += std::pow(energy - mean, 2) / energies.size();
  const auto summary = extract_columns("summary", {"of=lpc,energy"});
  EXPECT_EQ(summary.size(), 2 * 5 + 3);
  EXPECT_NEAR(summary.at("energy_mean")[0], mean, 1e-6);
  EXPECT_NEAR(summary.at("energy_deviation")[0], std::sqrt(variance), 1e-6);
  EXPECT_NEAR(summary.at("energy_normalised_variance")[0], variance / (mean * mean), 1e-5);
  EXPECT_NEAR(extract_columns("gaussian", {"of=flux,energy"}).at("covariance.energy.energy")[0] / variance, 1,
              1e-5);
  EXPECT_EQ(extract_columns("descriptors").size(), 2 * 9 + 1);
  EXPECT_EQ(extract_columns("descriptors", {"roll-off=true", "shifted-deltas=true"}).size(),
            2 * (10 + 7 * 13) + 1);
}

TEST_F(AudioDescriptors, SummarizesChromaFrames) {
  const std::vector<double> chroma_values = extract_columns("chroma,flux", {"hop=1024"}).at("chroma.a");
  const auto summary = extract_columns("summary", {"of=chroma,flux", "hop=1024"});
  EXPECT_EQ(summary.size(), 2 * 13);
  EXPECT_NEAR(summary.at("chroma.a_mean")[0],
              std::reduce(chroma_values.begin(), chroma_values.end()) / chroma_values.size(), 1e-6);
  expect_error({"features", "silence.wav", "--features", "gaussian", "--set", "of=chroma", "-o", "f.csv"}, 1,
               "is silent");
  expect_invalid_setting("gaussian", "of=chroma,flux", "cannot share a Gaussian");
}

TEST_F(AudioDescriptors, InvalidSettingsAreNamedInErrors) {
  expect_invalid_setting("centroid", "frame=3", "frame length must be 4 to");
  expect_invalid_setting("centroid", "bands=20", "no setting 'bands'");
  expect_invalid_setting("mfcc", "bands=8", "8 mel bands are too few for 13 coefficients");
  expect_invalid_setting("summary", "of=auto", "only frames can be summarised");
  expect_invalid_setting("summary", "of=summary", "only frames can be summarised");
  expect_invalid_setting("summary", "of=flux,flux", "listed twice");
  expect_invalid_setting("summary", "of=,", "at least one");
  expect_invalid_setting("gaussian", "of=mel-spectrogram,shifted-deltas,mfcc,deltas,double-deltas",
                         "up to 256 columns");
}

TEST_F(AudioDescriptors, RejectsTooManyFrames) {
  const ProcessResult outcome =
      run_genrekit({"features", "song.wav", "--features", "mel-spectrogram", "--set", "hop=1", "--set",
                    "frame=16", "--set", "bands=512", "-o", "f.npy"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "more than 32768 frames"));
}

TEST_F(AudioDescriptors, MethodsPredictGenreAndRejectSilence) {
  write_audio_collection("clips", 4);
  scratch.write("blip.wav", encode_wav(synthesize_music(Style::rock, 9, Seconds(0.3))));
  run_for_output({"train", "clips", "-o", "knn", "--method", "timbre-knn"});
  run_for_output({"train", "clips", "-o", "tree", "--method", "descriptor-tree"});
  EXPECT_TRUE(contains(run_for_output({"info", "knn"}), "the 4 nearest of 12"));
  for (const char* model : {"knn", "tree"}) {
    const auto predictions = run_for_json({"predict", "-m", model, "song.wav", "silence.wav", "blip.wav"});
    EXPECT_EQ(predictions[0]["genres"][0]["label"], "rock") << model;
    EXPECT_EQ(predictions[1]["status"], "silent");
    EXPECT_EQ(predictions[2]["status"], "too-short");
  }
}

TEST_F(AudioDescriptors, SingularGaussianHasFiniteDistances) {
  write_audio_collection("clips", 2);
  Waveform drone{std::vector<float>(44100)};
  for (std::size_t i = 0; i < drone.samples.size(); ++i)
    drone.samples[i] =
        static_cast<float>(i % 110) / 220;  // Two periods per hop, so all frames are identical.
  scratch.write("clips/drone/0.wav", encode_wav(drone));
  drone.samples.resize(600);
  scratch.write("clips/drone/1.wav", encode_wav(drone));
  run_for_output(
      {"train", "clips", "-o", "m", "--method", "timbre-knn", "--set", "shortest=0", "--set", "k=1"});
  for (const auto& prediction : run_for_json({"predict", "-m", "m", "clips/drone"})) {
    EXPECT_EQ(prediction["genres"][0]["label"], "drone");
    EXPECT_EQ(prediction["genres"][0]["probability"], 1);
  }
  const auto songs = run_for_json({"similar", "clips/drone/1.wav", "--in", "clips", "--features", "gaussian",
                                   "--set", "convention=classic"});
  EXPECT_EQ(songs.at(0)["path"], "clips/drone/0.wav");
  for (const auto& song : songs) EXPECT_TRUE(song["distance"].is_number());
}

TEST_F(AudioDescriptors, InfoPrintsAndDrawsDecisionTree) {
  write_audio_collection("clips", 3);
  rename(scratch / "clips/rock", scratch / "clips/R&B <old>");
  run_for_output({"train", "clips", "-o", "m", "--method", "descriptor-tree"});
  const std::string info = run_for_output({"info", "m", "--svg", "tree.svg"});
  EXPECT_TRUE(contains(info, "R&B <old> (3 of 3 rows)"));
  const std::string svg = read_contents(scratch / "tree.svg");
  EXPECT_TRUE(contains(svg, "with 2 questions, from 9 songs"));
  EXPECT_TRUE(contains(svg, ">R&#38;B &#60;old&#62;</text>"));

  expect_error({"info", "m", "--svg", "song.wav"}, 2, "must end in .svg");
  expect_error({"info", "m", "m", "--svg", "tree.svg"}, 2, "draws one model");
  run_for_output({"train", "clips", "-o", "knn", "--method", "timbre-knn"});
  expect_error({"info", "knn", "--svg", "tree.svg"}, 1, "single tree");
  EXPECT_EQ(read_contents(scratch / "tree.svg"), svg);
}

}  // namespace
}  // namespace genrekit::test
