#pragma once

#include "learn/folds.hpp"
#include "learn/network/network.hpp"
#include "learn/network/segmenter.hpp"

namespace genrekit::learn {

struct TrainingHistory {
  std::vector<EpochLoss> losses;
  std::size_t best_epoch = 0;  ///< Zero-based.
  Vector weights;              ///< The weights after `best_epoch`.
  float temperature = 1;       ///< The divisor of the logits, for calibration.

  void save(Writer& writer) const;
  static TrainingHistory load(Reader& reader);
};

/// Splits off a validation set, `test`, for early stopping. Groups stay intact; no class is only in `test`.
Split make_validation_split(const TrainingSet& training, double fraction);

/// Trains until the last epoch or early stopping, resuming from the checkpoint of an identical run if
/// present. Throws Error if the loss is not finite.
TrainingHistory train_epochs(neural::Trainer& trainer, const Segmenter& segmenter,
                             const TrainingSet& train_set, const TrainingSet& validation_set,
                             const NetworkSettings& settings);

}  // namespace genrekit::learn
