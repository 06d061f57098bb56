#pragma once

// Functions shared by song explanations and model explanations.

#include "app/explain.hpp"
#include "app/genre_patterns.hpp"

namespace genrekit::app {

/// Throws UsageError unless the model has this genre.
std::size_t find_genre_index(const model::Model& model, const std::string& genre);

/// Returns nothing unless the model is linear, with one weight for each token and genre.
std::optional<TokenWeights> find_token_weights(const model::Model& model);

/// Returns 0 for a token outside the model's vocabulary.
double get_token_weight(const TokenWeights& columns, std::uint64_t token, std::size_t genre);

/// `model` must use the `patterns` feature set.
midi::patterns::DiscoverySettings get_pattern_settings(const model::Model& model);

}  // namespace genrekit::app
