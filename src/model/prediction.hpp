#pragma once

#include "model/model.hpp"

namespace genrekit::model {

struct RankedGenre {
  std::string label;
  float probability = 0;
  bool chosen = false;  ///< Set only by a multi-label model.
};

struct Prediction {
  Path path;
  Status status = Status::error;
  std::string message;  ///< Why there are no genres.
  std::vector<std::string> warnings;
  /// Most probable first: all genres, or the top-level ones if only that level is confident.
  std::vector<RankedGenre> genres;
  std::vector<RankedGenre> subgenres{};  ///< In that case, all of the model's genres.
  Vector probabilities{};                ///< In the order of the model's genres; empty without `genres`.
};

/// Returns a prediction for each row, without path and warnings.
std::vector<Prediction> predict_rows(const Model& model, const learn::Rows& rows);

/// Returns the prediction for an in-distribution song with these `probabilities`, such as the mean over
/// several rows.
Prediction predict_from_probabilities(const Model& model, std::span<const float> probabilities);

/// Returns the model for an input of the given modality. Throws Error to reject that modality.
using ModelSelector = std::function<const Model&(features::Modality)>;

/// Accepts only the modality of `model`, which must outlive the result.
ModelSelector make_model_selector(const Model& model);

/// Returns one prediction for each analysis, without its path.
std::vector<Prediction> predict_analyses(const std::vector<features::Analysis>& analyses,
                                         const ModelSelector& select_model);

/// Calls `on_result` with one prediction for each input, in order, as they become ready.
void predict_files(const InputList& inputs, const ModelSelector& select_model, const Context& context,
                   const std::function<void(const Prediction&)>& on_result);

}  // namespace genrekit::model
