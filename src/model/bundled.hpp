#pragma once

#include "model/model.hpp"

namespace genrekit::model {

/// Returns the embedded classifier for the default encoder. The encoder's weights are not embedded.
Model load_bundled_embedding_model();

/// Returns the text of models/gate.tsv.
std::string_view get_bundled_detector_weights();

}  // namespace genrekit::model
