#include "model/abstention.hpp"

#include <gtest/gtest.h>

#include "core/genre_names.hpp"
#include "core/random.hpp"
#include "model/model_file.hpp"
#include "model/prediction.hpp"
#include "support/recorder.hpp"

namespace genrekit::model {
namespace {

/// Gaussian clusters in the MIDI feature columns. Each genre and each parent has its own axis.
struct SyntheticDataset {
  std::vector<std::string> genres;
  float genre_separation = 0;
  float parent_separation = 0;
  PipelineSpec spec = make_pipeline_spec("auto", features::Modality::midi, {});

  [[nodiscard]] learn::Row sample_row(std::size_t genre, Random& random) const {
    Vector row(spec.feature_union.columns().size());
    for (std::size_t i = 0; i < 40; ++i) row[i] = static_cast<float>(random.normal());
    row[genre] += genre_separation;
    row[20 + genre / 2] += parent_separation;
    return learn::make_row(std::move(row));
  }

  /// Trains on all genres but the last, which stays unseen.
  [[nodiscard]] Model train_model(std::size_t songs_per_genre, std::uint64_t seed) const {
    Random random(seed);
    std::vector<dataset::Song> songs(songs_per_genre * (genres.size() - 1));
    learn::Rows rows;
    for (std::size_t i = 0; i < songs.size(); ++i) {
      songs[i].genres = {genres[i / songs_per_genre]};
      songs[i].artist = std::to_string(i / 2);
      songs[i].content_hash = songs[i].canonical_hash = i;
      rows.push_back(sample_row(i / songs_per_genre, random));
    }
    test::RecordingReporter reporter;
    return decode_model(encode_model(fit_model(songs, rows, spec, Context{reporter})));
  }

  struct Outcome {
    double ok = 0;
    double precision = 0;
    double parent_fraction = 0;
  };

  /// Evaluates new songs of the genres from `first` up to `end`. `precision` is over the `ok` ones.
  [[nodiscard]] Outcome evaluate_model(const Model& fitted, std::size_t first, std::size_t end) const {
    constexpr std::size_t count = 1200;
    Random random(99);
    learn::Rows rows;
    for (std::size_t i = 0; i < count; ++i) rows.push_back(sample_row(first + i % (end - first), random));
    const std::vector<Prediction> predictions = predict_rows(fitted, rows);
    Outcome sums;
    for (std::size_t i = 0; i < count; ++i) {
      if (predictions[i].status != Status::ok) continue;
      const std::string& expected = genres[first + i % (end - first)];
      const bool parent_fraction = !predictions[i].subgenres.empty();
      sums.ok += 1;
      sums.parent_fraction += parent_fraction ? 1 : 0;
      sums.precision +=
          predictions[i].genres.front().label == (parent_fraction ? get_top_level(expected) : expected) ? 1
                                                                                                        : 0;
    }
    return {sums.ok / count, sums.precision / sums.ok, sums.parent_fraction / count};
  }
};

TEST(Abstention, UnseenSongsMeetTargetPrecisionAndCoverage) {
  const SyntheticDataset dataset{{"a", "b", "c", "d", "e", "unseen"}, 2.2F};
  const Model default_model = dataset.train_model(120, 1);
  double previous_coverage = 1.01;
  for (const double precision : {0.6, 0.9, 0.97}) {
    const Model model = default_model.with_precision(precision);
    const SyntheticDataset::Outcome outcome = dataset.evaluate_model(model, 0, 5);
    EXPECT_GT(outcome.precision, precision - 0.02);
    EXPECT_NEAR(outcome.ok, compute_coverage(model).value_or(-1), 0.08);
    EXPECT_LT(outcome.ok, previous_coverage);
    previous_coverage = outcome.ok;
  }
}

TEST(Abstention, RandomLabelsAreRarelyOk) {
  const SyntheticDataset dataset{{"a", "b", "unseen"}, 0};
  for (std::uint64_t seed = 0; seed < 5; ++seed)
    EXPECT_LT(dataset.evaluate_model(dataset.train_model(60, seed), 0, 2).ok, 0.1);
}

TEST(Abstention, OutOfDistributionSongsAreUnsure) {
  const SyntheticDataset dataset{{"a", "b", "unseen"}, 8, 0};
  const Model model = dataset.train_model(40, 1);
  EXPECT_GT(dataset.evaluate_model(model, 0, 2).ok, 0.8);
  Random random(3);
  learn::Rows outliers;
  for (int i = 0; i < 100; ++i) {
    Vector row = std::get<Vector>(*dataset.sample_row(0, random));
    for (std::size_t column = 10; column < 30; ++column) row[column] += 3;
    outliers.push_back(learn::make_row(std::move(row)));
  }
  int confident = 0;
  for (const Prediction& prediction : predict_rows(model, outliers)) {
    confident += prediction.genres.front().probability > 0.6 ? 1 : 0;
    EXPECT_EQ(prediction.status, Status::unsure);
  }
  EXPECT_GT(confident, 50);  // The probability threshold alone would have accepted these.
}

TEST(Abstention, FallsBackToConfidentParentGenre) {
  const SyntheticDataset dataset{{"A > x", "A > y", "B > x", "B > y", "unseen"}, 0.7F, 6};
  const Model model = dataset.train_model(60, 1);
  const SyntheticDataset::Outcome outcome = dataset.evaluate_model(model, 0, 4);
  EXPECT_GT(outcome.parent_fraction, 0.6);
  EXPECT_GT(outcome.precision, 0.95);
  EXPECT_NE(describe_coverage(model).find("On artists it has not heard"), std::string::npos);
}

TEST(Abstention, StoresHeldOutPredictions) {
  const Model model = SyntheticDataset{{"a", "b", "unseen"}, 8}.train_model(10, 1);
  ASSERT_NE(find_held_out_prediction(model, 15), nullptr);
  EXPECT_EQ(find_held_out_prediction(model, 15)->genre, 1U);
  EXPECT_EQ(find_held_out_prediction(model, 20), nullptr);
}

}  // namespace
}  // namespace genrekit::model
