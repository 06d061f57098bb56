#pragma once

#include "learn/network/training_loop.hpp"

namespace genrekit::learn {

/// The saved state of a training run. Its file name is a hash of every input that affects the result.
class Checkpoint {
 public:
  Checkpoint(const TrainingSet& train_set, const TrainingSet& validation_set,
             const NetworkSettings& settings);

  /// Restores `trainer` to the saved state. Returns an empty history if there is no valid checkpoint.
  TrainingHistory resume(neural::Trainer& trainer, std::size_t steps_per_epoch) const;

  /// Throws Error if the file cannot be written.
  void save(const neural::Trainer& trainer, const TrainingHistory& history) const;

  void remove() const;

 private:
  Path path_;  ///< Empty if checkpoints are disabled.
};

}  // namespace genrekit::learn
