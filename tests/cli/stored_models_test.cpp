// Released models must keep their predictions. Add fixtures to stored/, and never regenerate them.

#include "cli/program.hpp"
#include "support/neural.hpp"

namespace genrekit::test {
namespace {

const Path examples = Path(GENREKIT_SOURCE_DIR) / "examples";

TEST_F(Program, StoredModelsReproduceSavedPredictions) {
  std::size_t model_count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(Path(GENREKIT_SOURCE_DIR) / "tests/cli/stored")) {
    const Path& model = entry.path();
    if (model.extension() != ".model") continue;
    if (model.stem() == "2-lenet5" && !has_neural_module()) continue;
    SCOPED_TRACE(model);
    const auto expected = parse_json_lines(read_contents(Path(model).replace_extension(".json"))).at(0);
    const auto prediction =
        run_for_json({"predict", examples / expected.value("path", ""), "--model", model}).at(0);
    EXPECT_EQ(prediction["status"], expected["status"]);
    std::map<std::string, double> probabilities;
    for (const auto& genre : prediction["genres"]) probabilities[genre["label"]] = genre["probability"];
    for (const auto& genre : expected["genres"])
      EXPECT_NEAR(probabilities.at(genre["label"]), genre["probability"], 0.02);
    ++model_count;
  }
  EXPECT_GE(model_count, 9U);
}

TEST_F(Program, BundledModelsPredictAudioAndMidiFromAnyDirectory) {
  const auto predictions =
      run_for_json({"predict", examples / "four-on-the-floor.mp3", examples / "off-beat.mid"});
  EXPECT_EQ(predictions.at(0)["genres"][0]["label"], "electronic");
  EXPECT_EQ(predictions.at(0)["genres"].size(), 13U);
  EXPECT_EQ(predictions.at(1)["genres"][0]["label"], "reggae");
  EXPECT_EQ(predictions.at(1)["genres"].size(), 11U);
}

TEST_F(Program, BundledEmbeddingModelLoadsWithoutEncoder) {
  EXPECT_EQ(run_for_json({"info", Path(GENREKIT_SOURCE_DIR) / "models/embedding.model"}).at(0)["method"],
            "embedding");
}

}  // namespace
}  // namespace genrekit::test
