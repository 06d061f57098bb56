#include <cstring>

#include "cli/program.hpp"
#include "core/text.hpp"

namespace genrekit::test {
namespace {

class Export : public Program {
 protected:
  void SetUp() override {
    write_midi_collection("songs", 3);
    scratch.write("labels.csv", "path,genre\nsongs/jazz/0.mid,Jazz\nsongs/rock/0.mid,Rock 'n' Roll\n");
  }

  [[nodiscard]] StringList read_lines(const Path& file) const {
    return split(read_contents(scratch / file), '\n');
  }
};

TEST_F(Export, AllFormatsContainIdenticalValues) {
  for (const char* file : {"f.csv", "f.NPY", "f.arff", "f.svm"})
    run_for_output({"features", "labels.csv", "-o", file});
  const StringList header = split(read_lines("f.csv")[0], ',');
  const StringList row = split(read_lines("f.csv")[2], ',');
  const std::size_t column_count = header.size() - 2;
  EXPECT_EQ(header.back(), "genre");
  EXPECT_EQ(row.front(), "songs/rock/0.mid");
  EXPECT_EQ(row.back(), "Rock 'n' Roll");

  const std::string npy = read_contents(scratch / "f.NPY");
  EXPECT_TRUE(contains(npy.substr(0, 128), "'shape': (2, " + std::to_string(column_count) + ")}"));
  ASSERT_EQ(npy.size(), 128 + 2 * column_count * sizeof(float));
  std::string sparse = "2";
  for (std::size_t i = 0; i < column_count; ++i) {
    float value = 0;
    std::memcpy(&value, &npy[128 + (column_count + i) * sizeof value], sizeof value);
    ASSERT_EQ(value, std::strtof(row[i + 1].c_str(), nullptr)) << header[i + 1];
    if (value != 0) sparse += ' ' + std::to_string(i + 1) + ':' + row[i + 1];
  }
  EXPECT_EQ(read_lines("f.svm")[1], sparse);
  EXPECT_TRUE(contains(
      read_contents(scratch / "f.arff"),
      "'songs/rock/0.mid'," + join({row.begin() + 1, row.end() - 1}, ",") + R"(,'Rock \'n\' Roll')"));
}

TEST_F(Export, WritesOneRowPerFrameWithRowIndex) {
  write_audio_collection("clips", 1);
  const auto files =
      run_for_json({"features", "clips", "--features", "mfcc", "--set", "coefficients=3", "-o", "f.csv"});
  EXPECT_EQ(read_lines("f.csv")[0], "path,seconds,mfcc.0,mfcc.1,mfcc.2");
  EXPECT_EQ(files[0]["rows"], 1 + 6 * 22050 / 512);
  EXPECT_TRUE(
      read_lines("f.csv")[1 + files[1].value("first_row", 0)].starts_with("clips/dance/0.wav,0.0000,"));
}

TEST_F(Export, ModelExportsTransformedColumns) {
  run_for_output({"train", "songs", "-o", "m", "--method", "custom", "--set", "transforms=standardise,pca",
                  "--set", "components=2"});
  EXPECT_EQ(run_for_output({"features", "songs", "-m", "m", "-o", "f.npy"}),
            "f.npy: 9 rows by 2 columns, from 9 files\n");
}

TEST_F(Export, ClassesComeFromDirectoriesAndUseModelIndices) {
  run_for_output({"features", "songs", "-o", "f.svm"});
  EXPECT_TRUE(read_lines("f.svm")[8].starts_with("3 "));
  run_for_output({"train", "songs", "-o", "m"});
  scratch.write("waltz.csv", "path,genre\nsongs/waltz/0.mid,WALTZ\n");
  run_for_output({"features", "waltz.csv", "-m", "m", "-o", "f.svm"});
  EXPECT_TRUE(read_lines("f.svm")[0].starts_with("3 "));
}

TEST_F(Export, FailedExportKeepsExistingFiles) {
  const std::string table = read_contents(scratch / "labels.csv");
  expect_error({"features", "labels.csv", "-o", "./labels.csv"}, 2, "is an input");
  expect_error({"features", "songs", "-o", "songs/jazz/0.mid"}, 2, "must end in .csv");
  expect_error({"features", "songs", "--features", "mfcc", "-o", "labels.csv"}, 1, "nothing was written");
  EXPECT_EQ(read_contents(scratch / "labels.csv"), table);
}

TEST_F(Export, InfoDescribesFilesAndModels) {
  write_audio_collection("clips", 1);
  run_for_output({"train", "songs", "-o", "m"});
  const auto descriptions = run_for_json({"info", "songs/waltz/0.mid", "clips/rock/0.wav", "m"});
  EXPECT_EQ(descriptions[0]["opening_metre"], "3/4");
  EXPECT_EQ(descriptions[0]["drum_notes"], 0);
  EXPECT_EQ(descriptions[1]["sample_rate"], 22050);
  EXPECT_EQ(descriptions[1]["seconds"], 6);
  EXPECT_EQ(descriptions[2]["genres"][1], nlohmann::json({{"label", "rock"}, {"songs", 3}}));
}

}  // namespace
}  // namespace genrekit::test
