#include "learn/resampling.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "learn/curves.hpp"

namespace genrekit::learn {
namespace {

constexpr std::size_t class_count = 4;

struct Songs {
  Labels truth{class_count, {}, false, {}};
  Indices groups;
};

Songs make_grouped_songs(std::size_t artists, std::size_t songs_per_artist, Random& random) {
  Songs songs;
  for (std::size_t song = 0; song < artists * songs_per_artist; ++song) {
    songs.truth.row_classes.push_back({random.uniform_index(class_count)});
    songs.groups.push_back(song / songs_per_artist);
  }
  return songs;
}

/// Returns predictions with 60% accuracy overall, but either 25% or 95% for each artist.
std::vector<Indices> make_correlated_predictions(const Songs& songs, Random& random) {
  std::vector<double> accuracies(songs.groups.back() + 1);
  for (double& accuracy : accuracies) accuracy = random.uniform() < 0.5 ? 0.25 : 0.95;
  std::vector<Indices> predicted;
  for (std::size_t song = 0; song < songs.groups.size(); ++song) {
    const std::size_t label_offset =
        random.uniform() < accuracies[songs.groups[song]] ? 0 : 1 + random.uniform_index(class_count - 1);
    predicted.push_back({(songs.truth.row_classes[song].front() + label_offset) % class_count});
  }
  return predicted;
}

Scores score_labels(const Labels& truth, const std::vector<Indices>& predicted) {
  return compute_scores(truth, {Matrix(predicted.size(), class_count), predicted});
}

TEST(Resampling, IntervalsMatchNaiveBootstrap) {
  for (const bool multi_label : {false, true}) {
    Random random(1);
    constexpr std::size_t artists = 12;
    constexpr std::size_t songs_per_artist = 5;
    Songs songs = make_grouped_songs(artists, songs_per_artist, random);
    std::vector<Indices> predicted = make_correlated_predictions(songs, random);
    predicted[7].clear();
    songs.truth.multi_label = multi_label;
    for (std::size_t song = 0; multi_label && song < predicted.size(); song += 3) {
      songs.truth.row_classes[song] = {0, 2};
      predicted[song] = {2, song % 2};
    }
    std::vector<double> macro, other;
    for (std::size_t draw = 0; draw < bootstrap_resample_count; ++draw) {
      Random generator(5, draw);
      Indices rows;
      for (std::size_t i = 0; i < artists; ++i) {
        const std::size_t artist = generator.uniform_index(artists);
        for (std::size_t j = 0; j < songs_per_artist; ++j) rows.push_back(artist * songs_per_artist + j);
      }
      const Scores scores = score_labels(songs.truth.select_rows(rows), select_items(predicted, rows));
      macro.push_back(scores.macro_f1);
      other.push_back(multi_label ? scores.micro_f1 : scores.agreement.kappa);
    }
    const Intervals actual = compute_confidence_intervals(songs.truth, predicted, songs.groups, 5);
    const Scores observed = score_labels(songs.truth, predicted);
    for (auto [values, value, interval] :
         {std::tuple(macro, observed.macro_f1, actual.macro_f1),
          multi_label ? std::tuple(other, observed.micro_f1, actual.micro_f1)
                      : std::tuple(other, observed.agreement.kappa, actual.kappa)}) {
      std::ranges::sort(values);
      EXPECT_NEAR(interval.low, value + values[50] - values[1000], 1e-9);
      EXPECT_NEAR(interval.high, value + values[1949] - values[1000], 1e-9);
    }
  }
}

TEST(Resampling, PValuesMatchExactPermutationTest) {
  Random random(2);
  constexpr std::size_t artists = 9;
  const Songs songs = make_grouped_songs(artists, 4, random);
  const auto first = make_correlated_predictions(songs, random);
  const auto second = make_correlated_predictions(songs, random);
  const Differences actual = run_paired_test(songs.truth, first, second, songs.groups, 0);
  for (const auto& [metric, difference] :
       {std::pair(&Scores::accuracy, actual.accuracy), {&Scores::macro_f1, actual.macro_f1}}) {
    std::vector<double> differences;
    for (std::size_t swaps = 0; swaps < 1U << artists; ++swaps) {
      auto a = first;
      auto b = second;
      for (std::size_t song = 0; song < a.size(); ++song) {
        if ((swaps >> songs.groups[song] & 1U) != 0) std::swap(a[song], b[song]);
      }
      differences.push_back(score_labels(songs.truth, a).*metric - score_labels(songs.truth, b).*metric);
    }
    const auto is_extreme = [&](double gap) { return std::abs(gap) >= std::abs(differences[0]) - 1e-12; };
    EXPECT_NEAR(difference.value, differences[0], 1e-12);
    EXPECT_NEAR(difference.p_value,
                std::ranges::count_if(differences, is_extreme) / static_cast<double>(differences.size()),
                0.02);
  }
}

TEST(Resampling, OnlyGroupResamplingMeetsNominalErrorRates) {
  constexpr int runs = 40;
  int covered = 0, covered_by_songs = 0, false_positives = 0, false_positives_by_songs = 0;
  for (int run = 0; run < runs; ++run) {
    Random random(3, run);
    const Songs songs = make_grouped_songs(30, 10, random);
    const auto first = make_correlated_predictions(songs, random);
    const auto second = make_correlated_predictions(songs, random);
    const auto count = [&](const Indices& groups, int& coverage_count, int& rejection_count) {
      const Interval interval = compute_confidence_intervals(songs.truth, first, groups, run).accuracy;
      coverage_count += interval.low <= 0.6 && 0.6 <= interval.high ? 1 : 0;
      rejection_count +=
          run_paired_test(songs.truth, first, second, groups, run).accuracy.p_value <= 0.05 ? 1 : 0;
    };
    count(songs.groups, covered, false_positives);
    count(make_index_range(first.size()), covered_by_songs, false_positives_by_songs);
  }
  EXPECT_GE(covered, 35);
  EXPECT_LE(false_positives, 5);
  EXPECT_LE(covered_by_songs, 30);
  EXPECT_GE(false_positives_by_songs, 10);
}

TEST(Resampling, SmallSamplesGiveWideOrUndefinedIntervals) {
  const Labels truth = Labels::make_single_label(2, {0, 1, 0, 1, 0, 1, 0, 1, 0, 1});
  EXPECT_NEAR(compute_confidence_intervals(truth, truth.row_classes, make_index_range(10), 0).accuracy.low,
              0.7225, 1e-4);
  const Indices one_artist(10);
  EXPECT_TRUE(std::isnan(compute_confidence_intervals(truth, truth.row_classes, one_artist, 0).accuracy.low));
  EXPECT_EQ(
      run_paired_test(truth, truth.row_classes, std::vector<Indices>(10), one_artist, 0).accuracy.p_value, 1);
}

TEST(Resampling, HolmCorrectionMatchesKnownValues) {
  EXPECT_EQ(apply_holm_correction({0.25, 0.0625, 0.75, 0.078125}), (std::vector{0.5, 0.25, 0.75, 0.25}));
  EXPECT_EQ(apply_holm_correction({0.75, 0.75}), (std::vector{1.0, 1.0}));
}

TEST(Curves, AreConsistentWithAucAndCalibrationError) {
  Random random(4);
  const Songs songs = make_grouped_songs(200, 1, random);
  Predictions predictions{Matrix(200, class_count), {}};
  for (float& value : predictions.probabilities.values())
    value = static_cast<float>(random.uniform_index(9)) / 8;
  for (std::size_t row = 0; row < 200; ++row)
    predictions.labels.push_back(select_single_label(predictions.probabilities.row(row)));
  const Scores scores = compute_scores(songs.truth, predictions);
  for (std::size_t label = 0; label < class_count; ++label) {
    const auto curve = compute_roc_curve(songs.truth, predictions.probabilities, label);
    double area = 0;
    for (std::size_t i = 1; i < curve.size(); ++i)
      area += (curve[i].false_positive_rate - curve[i - 1].false_positive_rate) *
              (curve[i].true_positive_rate + curve[i - 1].true_positive_rate) / 2;
    EXPECT_NEAR(area, scores.classes[label].auc, 1e-9);
  }
  double error = 0;
  for (const auto& bin : compute_reliability_bins(songs.truth, predictions))
    error += bin.row_count * std::abs(bin.confidence - bin.accuracy);
  EXPECT_NEAR(error / 200, scores.calibration_error, 1e-9);
}

}  // namespace
}  // namespace genrekit::learn
