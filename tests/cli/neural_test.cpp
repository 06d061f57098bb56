#include "support/neural.hpp"

#include "cli/program.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

class NeuralMethods : public Program {
 protected:
  void SetUp() override {
    if (!has_neural_module()) GTEST_SKIP();
    write_audio_collection("songs", 3);
    scratch.write("encoder/config.json", make_tiny_whisper_json());
    scratch.write("encoder/model.safetensors", encode_safetensors(make_tiny_whisper_weights(0)));
  }

  static StringList make_train_arguments(const std::string& method, const StringList& settings) {
    StringList arguments{"train", "songs", "-o", "m.model", "--threads", "1", "--method", method};
    for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
    return arguments;
  }

  /// Expects the correct genre for a training song, and the statuses `silent` and `too-short`.
  void expect_predictions() {
    scratch.write("silent.wav", encode_wav({std::vector<float>(100000)}));
    scratch.write("short.wav", encode_wav(synthesize_music(Style::rock, 0, Seconds(1))));
    const auto predictions =
        run_for_json({"predict", "songs/rock/1.wav", "silent.wav", "short.wav", "--model", "m.model"});
    ASSERT_EQ(predictions.size(), 3);
    EXPECT_EQ(predictions[0]["genres"][0]["label"], "rock");
    EXPECT_EQ(predictions[1]["status"], "silent");
    EXPECT_EQ(predictions[2]["status"], "too-short");
  }
};

TEST_F(NeuralMethods, NetworkReportsLossPredictsAndListsLayers) {
  const ProcessResult outcome =
      run_genrekit(make_train_arguments("lenet5", {"epochs=12", "input=log-mel", "bands=16", "batch=16"}));
  EXPECT_TRUE(contains(outcome.err, "epoch 2 of 12: loss "));
  EXPECT_TRUE(contains(outcome.err, " s left"));
  expect_predictions();
  EXPECT_TRUE(contains(run_for_output({"info", "m.model"}), "130 x 16 x 6"));
}

TEST_F(NeuralMethods, NanLossLeavesNoModelOrCheckpoint) {
  expect_error(make_train_arguments("lenet5", {"learning-rate=1e8", "checkpoint-seconds=0"}), 1,
               "set a learning-rate below");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
    EXPECT_NE(entry.path().filename(), "m.model");
    EXPECT_NE(entry.path().parent_path().filename(), "checkpoints");
  }
}

TEST_F(NeuralMethods, EmbeddingModelPredictsAndRejectsChangedWeights) {
  run_for_output(make_train_arguments("embedding", {"encoder=encoder", "with-auto=false"}));
  expect_predictions();
  const StringList features{"features", "songs/rock/1.wav", "--features", "embedding",
                            "--set",    "encoder=encoder",  "-o",         "f.npy"};
  run_for_output(features);
  const std::string before = read_contents(scratch / "f.npy");

  scratch.write("encoder/model.safetensors", encode_safetensors(make_tiny_whisper_weights(1)));
  expect_error({"predict", "songs", "--model", "m.model"}, 1, "its own encoder");
  run_for_output(features);
  EXPECT_NE(read_contents(scratch / "f.npy"), before) << "the cache returned features of the old weights";
}

TEST_F(NeuralMethods, InvalidWeightsFailWithOneErrorLine) {
  const StringList arguments = make_train_arguments("embedding", {"encoder=encoder"});
  Tensors tensors = make_tiny_whisper_weights(0);
  tensors.erase("encoder.conv2.bias");
  const Path weights = scratch.write("encoder/model.safetensors", encode_safetensors(tensors));
  const ProcessResult outcome = run_genrekit(arguments);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "genrekit: encoder/model.safetensors: has no tensor 'encoder.conv2.bias'\n");
  resize_file(weights, file_size(weights) - 1);
  expect_error(arguments, 1, "model.safetensors: is truncated");
  remove(weights);
  expect_error(arguments, 1, "model.safetensors: cannot be read");
  scratch.write("encoder/config.json", R"({"model_type": "bert"})");
  expect_error(arguments, 1, "config.json: model_type is 'bert'");
  EXPECT_FALSE(exists(scratch / "m.model"));
}

TEST_F(Program, MissingNeuralModuleErrorNamesDependency) {
  write_audio_collection("songs", 2);
  setenv("GENREKIT_NEURAL", (scratch / "absent.so").c_str(), 1);
  expect_error({"train", "songs", "-o", "m.model", "--method", "vgg"}, 1, "install LibTorch");
  unsetenv("GENREKIT_NEURAL");
}

TEST_F(Program, PredictRejectsMethodsWithoutBundledModel) {
  expect_error({"predict", "a.wav", "--method", "vgg"}, 2, "`train --method vgg` makes a model");
  expect_error({"predict", "a.wav", "--method", "embedding", "--model", "m"}, 2, "not both");
}

TEST(Linking, ProgramLinksNeitherLibTorchNorLibcurl) {
  const ProcessResult outcome = run_process({"readelf", "--dynamic", GENREKIT_PROGRAM});
  EXPECT_TRUE(contains(outcome.out, "libavcodec"));
  for (const char* library : {"libtorch", "libcurl", "libgenrekit"})
    EXPECT_FALSE(contains(outcome.out, library));
}

}  // namespace
}  // namespace genrekit::test
