#pragma once

// SIMD kernels for chord recognition, dispatched at run time to the widest supported instruction set.

#include <cstdint>
#include <span>

#include "audio/kernels.hpp"

namespace genrekit::audio {

/// One value from each of `simd_width` frames. Whitening and NNLS are sequential within a frame, so they are
/// vectorized across frames.
struct alignas(64) FrameBatch {
  float frames[simd_width];
};

/// Subtracts the running mean under `window`, clips at zero and divides by the running standard deviation.
/// The window has an odd length, and its position is clamped at both ends.
void whiten(std::span<FrameBatch> bins, std::span<const float> window);

/// Solves non-negative least squares by `sweeps` passes of coordinate descent. For dictionary A and target b,
/// `gram` is A'A, of a size divisible by 4, and `projections` is A'b.
void solve_nnls(std::span<FrameBatch> solution, const Matrix& gram, std::span<const FrameBatch> projections,
                std::size_t sweeps);

/// Adds `log_likelihoods` to the path scores. A path that scores below `restart` first takes that score and
/// the start `frame`. `restart` is subtracted from all scores to keep them small. Sizes are multiples of
/// `simd_width`.
void extend_paths(std::span<float> scores, std::span<std::int32_t> starts,
                  std::span<const float> log_likelihoods, float restart, std::int32_t frame);

/// Returns the index of the first maximum.
std::size_t find_argmax(std::span<const float> values);

}  // namespace genrekit::audio
