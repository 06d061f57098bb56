#pragma once

#include "model/prediction.hpp"

namespace genrekit::app {

/// Returns the top genre of an `ok` prediction, followed by any other chosen genres.
std::vector<model::RankedGenre> get_accepted_genres(const model::Prediction& prediction);

/// Returns the probability of a confident prediction that contradicts `given`, if the model knows one of the
/// given genres. A parent or child of a given genre is no contradiction. A model fits its training songs, so
/// their out-of-fold predictions are used instead. `canonical_hash` is from the song's `Identity`.
std::optional<float> score_label_error(const std::vector<std::string>& given,
                                       const model::Prediction& prediction, const model::Model& model,
                                       std::uint64_t canonical_hash);

}  // namespace genrekit::app
