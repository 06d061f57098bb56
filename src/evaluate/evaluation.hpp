#pragma once

#include "evaluate/fold_predictions.hpp"
#include "evaluate/results.hpp"
#include "model/model.hpp"

namespace genrekit::evaluate {

/// Projections take seconds to compute, and only figures need them.
enum class Detail : std::uint8_t { scores, with_projections };

struct ExperimentConfig {
  std::vector<model::PipelineSpec>
      pipelines;  ///< One per method, or per sweep value if the method has that setting.
  Sweep sweep;
  ProtocolOptions protocol;
  /// If set, supplies the songs' features instead of extracting them from files.
  std::function<std::vector<features::Analysis>(const features::FeatureUnion&)> load_features{};
  FoldExecutor executor{};  ///< If set, fits and predicts the splits remotely.
};

/// Fits and scores each pipeline on the same splits of identified songs. Pipelines with identical extractors
/// share one feature extraction.
Evaluation evaluate_pipelines(const std::vector<dataset::Song>& songs, const ExperimentConfig& config,
                              Detail detail, const Context& context);

struct ModelTest {
  std::vector<dataset::Song> songs;
  std::vector<dataset::Song>
      training_songs;  ///< The model's training songs that are available, for leak detection.
  Protocol protocol = Protocol::automatic;
};

/// Scores a fitted model on `test.songs`. Throws Error if it was trained on any of them, unless the protocol
/// is re-substitution.
Evaluation evaluate_model(const model::Model& model, const ModelTest& test, Detail detail,
                          const Context& context);

}  // namespace genrekit::evaluate
