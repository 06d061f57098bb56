#include "evaluate/cross_validator.hpp"

#include <gtest/gtest.h>

#include "evaluate/fixtures.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "support/recorder.hpp"

namespace genrekit::evaluate {
namespace {

TEST(CrossValidator, ScoresOnlyTestSongsAndCountsMissingFeaturesAsErrors) {
  const std::vector<dataset::Song> songs = test::make_identified_songs(4);
  const learn::Labels labels = dataset::encode_labels(songs).labels;
  SongFeatures features{{}, std::vector(songs.size(), Status::ok)};
  for (const learn::Indices& classes : labels.row_classes)
    features.rows.push_back(learn::make_row(Vector{static_cast<float>(classes.front())}));
  features.rows[9] = nullptr;
  features.statuses[9] = Status::silent;

  // Song 8 leaks through its artist; the training set has 5 jazz and 3 rock songs.
  const std::vector<learn::Split> splits{{{0, 1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11}}};
  test::RecordingReporter recorder;
  const Context context{recorder};
  const CrossValidator validator(songs, labels, splits, find_split_leaks(songs, splits), context);
  const learn::TrainingSet dataset{features.rows, labels, dataset::group_songs(songs)};
  const auto fit = [&](const learn::Indices& train) {
    return learn::make_vector_knn().fit(dataset.select_rows(train));
  };
  const auto predict = [&](const std::vector<learn::Split>& folds, ProgressCounter& progress) {
    return predict_folds(folds, features.rows, fit, progress);
  };

  const MethodResult result =
      validator.evaluate_method({"knn", predict, learn::select_single_label}, features);
  EXPECT_EQ(result.statuses, (std::vector{Status::ok, Status::silent, Status::ok, Status::ok}));
  EXPECT_DOUBLE_EQ(result.metrics.scores.accuracy, 3.0 / 4);
  EXPECT_DOUBLE_EQ(result.without_leaks.value_or(Metrics()).scores.accuracy, 2.0 / 3);

  const Evaluation evaluation = validator.initialize_evaluation(
      [&](const learn::Split& split) { return labels.select_rows(split.train).count_class_sizes(); });
  EXPECT_DOUBLE_EQ(evaluation.majority_baseline.metrics.scores.accuracy, 1.0 / 4);
  EXPECT_EQ(evaluation.group_count, 2U);
}

}  // namespace
}  // namespace genrekit::evaluate
