#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

constexpr std::size_t max_token_columns = 2048;

/// Converts rows of any one feature type to vectors for mutual comparison. It is fitted on all rows, so it
/// would leak test data into a classifier.
/// - frames: the column means, then the standard deviations;
/// - Gaussians: as `make_gaussian_vectorizer`;
/// - tokens: L2-normalized log(1 + count) * IDF of the tokens with the highest document frequency.
Rows to_vectors(const Rows& rows);

/// Stateless transform from Gaussians to vectors: the means, then the log standard deviations.
Transformer make_gaussian_vectorizer();

FittedTransform load_gaussian_vector(Reader& reader);

}  // namespace genrekit::learn
