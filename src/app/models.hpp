#pragma once

// Selects and loads the models that a command predicts with.

#include "model/prediction.hpp"

namespace genrekit::app {

struct ModelSelection {
  Path file;                    ///< Empty for the bundled model of each file's modality.
  std::string method = "auto";  ///< Selects the bundled model: auto or embedding.
  double precision = 0;         ///< 0 for the precision stored in the model.
};

/// The returned function owns the models and is thread-safe.
model::ModelSelector open_models(const ModelSelection& selection);

}  // namespace genrekit::app
