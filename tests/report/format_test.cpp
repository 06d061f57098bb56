#include "report/cluster/format.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/output/exports.hpp"
#include "report/predict/format.hpp"
#include "report/toolkit/page.hpp"
#include "report/toolkit/svg.hpp"
#include "storage/output_file.hpp"
#include "support/scratch.hpp"

namespace genrekit::report {
namespace {

model::Prediction make_prediction() {
  return {.path = "a.mp3",
          .status = Status::ok,
          .message = {},
          .warnings = {},
          .genres = {{"jazz", 0.75F}, {"blues", 0.25F}}};
}

TEST(PredictionFormat, JsonListsTheTopGenres) {
  EXPECT_EQ(prediction_to_json(make_prediction(), 1).text(),
            R"({"path": "a.mp3", "status": "ok", "genres": [{"label": "jazz", "probability": 0.75}]})");
}

TEST(PredictionFormat, CsvRowIsPaddedToTheHeader) {
  EXPECT_EQ(format_csv_line(make_prediction_csv_header(3)),
            "path,status,genre,probability,genre_2,probability_2,genre_3,probability_3,chosen,message,path_"
            "base64\n");
  EXPECT_EQ(format_csv_line(make_prediction_csv_row(make_prediction(), 3)),
            "a.mp3,ok,jazz,0.75,blues,0.25,,,,,\n");
}

// The example in the documentation of sklearn.metrics.adjusted_rand_score: [0, 0, 1, 2] and [0, 0, 1, 1].
TEST(ClusteringFormat, ScoresMatchTheReference) {
  app::Clustering clustering;
  clustering.songs.resize(4);
  clustering.genres = {"a", "b", "c"};
  clustering.labels = {.class_count = 3, .row_classes = {{0}, {0}, {1}, {2}}, .parents = {}};
  clustering.tree.merges = {{0, 1, 1, 2}, {2, 3, 2, 2}, {4, 5, 3, 4}};
  clustering.cluster_count = 2;
  clustering.cluster_of_song = {0, 0, 1, 1};
  const auto json = nlohmann::json::parse(clustering_to_json(clustering).text());
  EXPECT_DOUBLE_EQ(json.at("purity"), 0.75);
  EXPECT_DOUBLE_EQ(json.at("adjusted_rand"), 4.0 / 7);
}

TEST(OutputRecognition, AcceptsGeneratedFormatsOnly) {
  const test::TemporaryDirectory directory;
  EXPECT_TRUE(is_generated_file(directory.write("a.svg", Svg({1, 1}, "title").to_xml())));
  EXPECT_TRUE(is_generated_file(directory.write("a.html", Page("title").to_html())));
  EXPECT_TRUE(is_generated_file(
      directory.write("a.lab", "0.000 0.500 N\n0.500 12.250 Bb:min7\n12.250 13.000 C:maj/3\n")));
  EXPECT_TRUE(is_generated_file(directory.write("a.svm", "1,2 1:0.25 7:-1e-05\n0 2:100000\n")));
  for (const char* name : {"b.svg", "b.html", "b.lab", "b.svm", "b.csv", "b.json", "b.npy", "b.graphml"}) {
    for (const char* text : {"\n", "x", "path,\n", "0.000  \n", "1 :\n"})
      EXPECT_FALSE(is_generated_file(directory.write(name, text))) << name << ": " << text;
  }
}

}  // namespace
}  // namespace genrekit::report
