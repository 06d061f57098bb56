#include "learn/network/network.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/neural_module.hpp"
#include "core/parallel.hpp"
#include "core/progress_reporter.hpp"
#include "learn/network/training_loop.hpp"
#include "support/neural.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {
namespace {

using namespace learn;
using neural::Architecture;

/// Creates noise with one band raised for each of two classes. A third class has no tracks.
TrainingSet make_track_set(std::size_t count) {
  TrainingSet training;
  Random random(1);
  Indices classes;
  for (std::size_t track = 0; track < count; ++track) {
    Matrix values(12, 4);
    for (float& value : values.values()) value = random.normal();
    classes.push_back(track % 2);
    for (std::size_t frame = 0; frame < values.rows(); ++frame) values(frame, classes.back()) += 6;
    training.rows.push_back(make_row(Frames{values, Seconds(1)}));
    training.groups.push_back(track / 2);
  }
  training.labels = Labels::make_single_label(3, classes);
  return training;
}

NetworkSettings make_fast_settings() {
  return {.frames = 8, .segments = 2, .epochs = 6, .batch_size = 16, .learning_rate = 5e-3};
}

FittedClassifier fit_network(const NetworkSettings& settings, const TrainingSet& training) {
  FittedClassifier fitted;
  run_with_threads(1, [&] { fitted = make_network(settings).fit(training); });
  return fitted;
}

std::string serialize_classifier(const FittedClassifier& fitted) {
  Writer writer;
  save_step(writer, *fitted);
  return writer.bytes();
}

class NetworkTraining : public testing::Test {
  void SetUp() override {
    if (!has_neural_module()) GTEST_SKIP();
  }
};

class EachNetwork : public NetworkTraining, public testing::WithParamInterface<Architecture> {};

TEST_P(EachNetwork, FitsSmallDatasetAndRoundTrips) {
  const TrainingSet training = make_track_set(8);
  NetworkSettings settings = make_fast_settings();
  settings.architecture = GetParam();
  settings.epochs = GetParam() == Architecture::lenet5 ? 200 : 30;
  settings.learning_rate =
      GetParam() == Architecture::alexnet || GetParam() == Architecture::vgg ? 1e-4 : 1e-3;
  const FittedClassifier fitted = fit_network(settings, training);
  const Matrix probabilities = fitted->predict(training.rows);
  for (std::size_t row = 0; row < probabilities.rows(); ++row) {
    EXPECT_GT(probabilities(row, row % 2), 0.5);
    EXPECT_NEAR(probabilities(row, 0) + probabilities(row, 1), 1, 1e-5);
    EXPECT_EQ(probabilities(row, 2), 0);
  }
  const std::string bytes = serialize_classifier(fitted);
  Reader reader(bytes);
  const FittedClassifier loaded = load_classifier(reader);
  EXPECT_EQ(loaded->predict(training.rows), probabilities);
  EXPECT_EQ(loaded->describe({}), fitted->describe({}));
  EXPECT_EQ(get_training_curve(*loaded).size(), settings.epochs);
}

INSTANTIATE_TEST_SUITE_P(AllArchitectures, EachNetwork,
                         testing::Values(Architecture::lenet5, Architecture::alexnet, Architecture::vgg,
                                         Architecture::resnet50, Architecture::lstm_cnn));

TEST_F(NetworkTraining, ResNet50HasPublishedParameterCount) {
  // The published count is 25,557,032 for three input channels. One channel has 2 x 64 x 7 x 7 fewer.
  const auto trainer = neural::get_module().create_trainer({Architecture::resnet50, 224, 224, 1000}, {}, {});
  EXPECT_TRUE(trainer->format_summary().back().ends_with(" 25550760"));
}

TEST_F(NetworkTraining, StepMatchesReferenceAdam) {
  // With zero input only the last bias has a gradient: the probabilities minus the target.
  const auto trainer = neural::get_module().create_trainer({Architecture::lenet5, 8, 4, 2}, {},
                                                           {.precision = neural::Precision::float32});
  constexpr double rate = 0.1;
  double bias = 0;
  double momentum = 0;
  double variance = 0;
  for (int step = 1; step <= 10; ++step) {
    const double probability = 1 / (1 + std::exp(-2 * bias));
    EXPECT_NEAR(trainer->train_step({Matrix(8, 4), 8}, Matrix(1, 2, {1, 0}), rate), -std::log(probability),
                1e-5);
    momentum = 0.9 * momentum + 0.1 * (probability - 1);
    variance = 0.999 * variance + 0.001 * std::pow(probability - 1, 2);
    bias -= rate * momentum / (1 - std::pow(0.9, step)) / std::sqrt(variance / (1 - std::pow(0.999, step)));
  }
}

TEST_F(NetworkTraining, SeedDeterminesModel) {
  TrainingSet training = make_track_set(8);
  NetworkSettings settings = make_fast_settings();
  std::set<std::string> models;
  for (const auto kind : {Augmentation::shift, Augmentation::color, Augmentation::mask, Augmentation::mix}) {
    settings.augmentations = {kind};
    models.insert(serialize_classifier(fit_network(settings, training)));
    EXPECT_TRUE(models.contains(serialize_classifier(fit_network(settings, training))));
  }
  training.seed = 1;
  models.insert(serialize_classifier(fit_network(settings, training)));
  EXPECT_EQ(models.size(), 5);
}

TEST_F(NetworkTraining, SupportsMultiLabelTargets) {
  TrainingSet training = make_track_set(8);
  training.labels.multi_label = true;
  for (Indices& classes : training.labels.row_classes) classes.push_back(2);
  NetworkSettings settings = make_fast_settings();
  settings.epochs = 100;
  const Matrix probabilities = fit_network(settings, training)->predict({training.rows[0]});
  EXPECT_GT(probabilities(0, 0), 0.8);
  EXPECT_LT(probabilities(0, 1), 0.2);
  EXPECT_GT(probabilities(0, 2), 0.8);
}

TEST_F(NetworkTraining, StopsEarlyAndKeepsTheBestEpoch) {
  TrainingSet training = make_track_set(40);
  const Indices held_out_rows = make_validation_split(training, 0.25).test;
  // The held-out tracks have the other class's features, so training increases their loss.
  for (const std::size_t row : held_out_rows) training.rows[row] = make_track_set(2).rows[1 - row % 2];
  NetworkSettings settings = make_fast_settings();
  settings.validation_fraction = 0.25;
  settings.epochs = 200;
  settings.schedule = LearningRateSchedule::constant;
  settings.patience = 3;
  const FittedClassifier fitted = fit_network(settings, training);
  const std::vector<EpochLoss> curve = get_training_curve(*fitted);
  ASSERT_LT(curve.size(), 20);
  const EpochLoss best = curve[curve.size() - 4];
  EXPECT_LT(best.validation, curve.back().validation);

  const Matrix probabilities = fitted->predict(select_items(training.rows, held_out_rows));
  double loss = 0;
  for (std::size_t i = 0; i < held_out_rows.size(); ++i)
    loss -= std::log(probabilities(i, held_out_rows[i] % 2)) / held_out_rows.size();
  EXPECT_NEAR(loss, best.validation, 1e-5);
}

/// Records the messages, and interrupts one training run after its third epoch.
struct InterruptingReporter final : ProgressReporter {
  void report_progress(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) override {}
  void report_repair(const Path& /*path*/, std::string_view /*repair*/) override {}
  void report_failure(const Path& /*path*/, std::string_view /*cause*/) override {}
  void report_warning(std::string_view message) override {
    notes.emplace_back(message);
    if (message.starts_with("epoch 3") && std::exchange(armed, false)) throw std::logic_error("interrupted");
  }

  bool armed = true;
  std::vector<std::string> notes;
};

class NetworkCheckpoint : public NetworkTraining {
 protected:
  NetworkCheckpoint() {
    settings.architecture = Architecture::lstm_cnn;
    settings.validation_fraction = 0.25;
    settings.checkpoint_directory = scratch.path();
    settings.checkpoint_interval = Seconds(0);
  }

  /// Interrupts training, applies `modify_checkpoint`, and returns the first message of the second run.
  std::string interrupt_and_resume(const std::function<void(const Path&)>& modify_checkpoint) {
    TrainingSet training = make_track_set(24);
    const std::string expected = serialize_classifier(fit_network(settings, training));
    InterruptingReporter reporter;
    training.reporter = &reporter;
    EXPECT_THROW(fit_network(settings, training), std::logic_error);
    modify_checkpoint(std::filesystem::directory_iterator(scratch.path())->path());
    reporter.notes.clear();
    EXPECT_TRUE(serialize_classifier(fit_network(settings, training)) == expected);
    EXPECT_TRUE(is_empty(scratch.path()));
    return reporter.notes.front();
  }

  TemporaryDirectory scratch;
  NetworkSettings settings = make_fast_settings();
};

TEST_F(NetworkCheckpoint, ResumedRunMatchesUninterruptedRun) {
  EXPECT_EQ(interrupt_and_resume([](const Path&) {}), "resuming from the checkpoint after epoch 3");
}

TEST_F(NetworkCheckpoint, RestartsAfterCorruptCheckpoint) {
  EXPECT_TRUE(interrupt_and_resume([](const Path& path) {
                resize_file(path, 1000);
              }).starts_with("epoch 1 of 6: loss"));
}

TEST(HoldOut, NeverSplitsGroupsAndKeepsEveryClassInTraining) {
  TrainingSet training = make_track_set(80);
  training.labels.row_classes[0] = {2};
  for (training.seed = 0; training.seed < 20; ++training.seed) {
    const auto [train, test] = make_validation_split(training, 0.4);
    EXPECT_EQ(train.size() + test.size(), 80);
    EXPECT_NEAR(test.size(), 32, 8);
    const Indices groups = select_items(training.groups, train);
    for (const std::size_t row : test) EXPECT_EQ(std::ranges::count(groups, training.groups[row]), 0);
    EXPECT_EQ(training.labels.select_rows(train).count_class_sizes()[2], 1);
  }
}

TEST(Segmenter, StandardizesCoversTrackAndLoopsShortTrack) {
  const Row track = make_row(Frames{Matrix(4, 1, {1, 1, 5, 5}), Seconds(1)});
  EXPECT_EQ(Segmenter({track}, 3).extract_even_segments(track, 9).values,
            Matrix(6, 1, {-1, -1, 1, -1, 1, 1}));
  EXPECT_EQ(Segmenter({track}, 5).extract_even_segments(track, 9).values, Matrix(5, 1, {-1, -1, 1, 1, -1}));
}

}  // namespace
}  // namespace genrekit::test
