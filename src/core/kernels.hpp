#pragma once

// Vector arithmetic, dispatched to the widest available SIMD instructions. The summation order of a row does
// not depend on other rows, so its result is bit-identical in any batch.

#include <span>

#include "core/matrix.hpp"

namespace genrekit {

float dot(std::span<const float> a, std::span<const float> b);

/// target += factor * source
void add_scaled(std::span<float> target, float factor, std::span<const float> source);

/// Replaces each value by its exponential, within 1 ULP.
void exponentiate(std::span<float> values);

/// target += factor * a * transpose(b), on the calling thread.
void add_product_transposed(MatrixView<float> target, float factor, MatrixView<const float> a,
                            MatrixView<const float> b);

/// Returns a * transpose(b), computed in parallel if `a` has enough rows.
Matrix multiply_transposed(MatrixView<const float> a, MatrixView<const float> b);

}  // namespace genrekit
