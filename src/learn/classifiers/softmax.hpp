#pragma once

#include <limits>

#include "core/matrix.hpp"

namespace genrekit::learn {

/// The score of a class without training rows.
constexpr float negative_infinity = -std::numeric_limits<float>::infinity();

/// Converts each row of logits to probabilities. A row without a finite logit becomes all zeros.
Matrix softmax(Matrix scores);

/// Scales non-negative values to sum to 1, unless all are 0.
void normalize_sum(std::span<float> values);

}  // namespace genrekit::learn
