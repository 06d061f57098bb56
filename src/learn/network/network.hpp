#pragma once

// Convolutional networks as classifiers of frames. They train on segments, and a song's logits are the mean
// over its segments. The neural module performs the computation.

#include <set>

#include "core/file.hpp"
#include "core/neural.hpp"
#include "learn/step.hpp"

namespace genrekit::learn {

/// `shift` starts each segment at a random position. segmenter.hpp documents the others.
enum class Augmentation : std::uint8_t { shift, color, mask, mix };

/// `cosine` warms up over the first tenth of the steps, and then decays to 0.
enum class LearningRateSchedule : std::uint8_t { cosine, constant };

struct NetworkSettings {
  neural::Architecture architecture = neural::Architecture::lenet5;
  neural::Precision precision = neural::Precision::automatic;
  std::size_t frames = 130;   ///< Frames per segment.
  std::size_t segments = 10;  ///< Segments per song and epoch.
  std::size_t epochs = 30;
  std::size_t batch_size = 64;
  double learning_rate = 1e-3;
  LearningRateSchedule schedule = LearningRateSchedule::cosine;
  double weight_decay = 0;
  std::set<Augmentation> augmentations{Augmentation::shift};
  double validation_fraction = 0.1;  ///< Songs for early stopping; 0 keeps the last epoch.
  std::size_t patience = 10;         ///< Consecutive epochs of clearly worse validation loss before stopping.
  Path checkpoint_directory{};       ///< Empty disables checkpoints.
  Seconds checkpoint_interval{30};
};

struct EpochLoss {
  float training = 0;    ///< The mean over the epoch's augmented segments.
  float validation = 0;  ///< At the best temperature; NaN without a validation set.
};

Estimator make_network(const NetworkSettings& settings);

FittedClassifier load_network(Reader& reader);

/// Returns the losses of each epoch. Empty unless the final estimator is a network.
std::vector<EpochLoss> get_training_curve(const Classifier& classifier);

}  // namespace genrekit::learn
