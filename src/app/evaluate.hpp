#pragma once

#include "app/feature_store.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/fold_predictions.hpp"
#include "evaluate/results.hpp"

namespace genrekit::app {

struct EvaluateRequest {
  dataset::DatasetRequest data;
  std::vector<std::string> methods;  ///< Empty for `auto`.
  features::Settings settings;       ///< Each method uses the settings that it declares.
  Path model;                        ///< A model file to evaluate instead of methods.
  evaluate::ProtocolOptions protocol;
  std::string sweep;  ///< Empty, or "KEY=a,b,c".
  evaluate::Detail detail = evaluate::Detail::scores;

  const model::Model* loaded_model = nullptr;  ///< If set, is used instead of loading `model`.
  const FeatureStore* store = nullptr;         ///< Precomputed features; only for methods.
  evaluate::FoldExecutor fold_executor{};      ///< If set, runs the folds; only for methods.
  std::function<void(const std::vector<dataset::Song>&)>
      on_songs_listed{};  ///< If set, is called before any analysis.
};

evaluate::Evaluation run_evaluation(const EvaluateRequest& request, const Context& context);

}  // namespace genrekit::app
