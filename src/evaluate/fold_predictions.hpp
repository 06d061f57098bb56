#pragma once

// Fits and predicts each split, locally or on remote workers.

#include "core/context.hpp"
#include "learn/folds.hpp"
#include "learn/network/network.hpp"
#include "model/method.hpp"

namespace genrekit::evaluate {

struct FoldPredictions {
  learn::Indices songs;  ///< The test songs that have features; empty if there were no training songs.
  Matrix probabilities;  ///< One row per entry of `songs`.
  std::vector<learn::EpochLoss> training_curve;
};

/// Returns the classifier for the given training songs, or null if there are none.
using FitFunction = std::function<learn::FittedClassifier(const learn::Indices&)>;

/// Both arguments must outlive the result. Here and below, a song without features has a null row.
FitFunction make_fit_function(const model::PipelineSpec& pipeline, const learn::TrainingSet& dataset);

/// Returns one result per split, computed in parallel.
std::vector<FoldPredictions> predict_folds(const std::vector<learn::Split>& splits, const learn::Rows& rows,
                                           const FitFunction& fit, ProgressCounter& progress);

/// Sends the serialized data to workers of the same version, and returns the result of
/// `predict_serialized_fold` for each fold.
using FoldExecutor = std::function<std::vector<std::string>(const std::string& serialized_training_set,
                                                            const std::vector<std::string>& folds)>;

/// Equivalent to `predict_folds` with `make_fit_function(pipeline, dataset)`.
std::vector<FoldPredictions> predict_folds_remotely(const std::vector<learn::Split>& splits,
                                                    const model::PipelineSpec& pipeline,
                                                    const learn::TrainingSet& dataset,
                                                    const FoldExecutor& executor);

std::string predict_serialized_fold(std::string_view serialized_training_set, std::string_view fold,
                                    ProgressReporter& reporter);

}  // namespace genrekit::evaluate
