#pragma once

// Selects the songs that a user should label next.

#include "model/prediction.hpp"

namespace genrekit::app {

/// Returns the indices in `unlabeled` of up to `count` uncertain, mutually dissimilar songs, the most
/// informative first. Each prediction needs its path, which is used to find its cached features.
learn::Indices select_songs_to_label(const std::vector<model::Prediction>& unlabeled, std::size_t count,
                                     const model::ModelSelector& model_for, const Context& context);

}  // namespace genrekit::app
