#pragma once

// SIMD kernels for the descriptors, dispatched at run time to the widest supported instruction set.

#include <span>
#include <vector>

namespace genrekit::audio {

/// Counts zero crossings. As in librosa, values within 1e-10 of zero count as positive.
std::size_t count_sign_changes(std::span<const float> samples);

/// Sets `sums[lag]` to the sum of x[i] x[i + lag], where x is `frame` times `weights`. Uses double precision,
/// because linear prediction is ill-conditioned for low-pass signals. `scratch` is working memory.
void autocorrelate(std::span<double> sums, std::span<const float> frame, std::span<const float> weights,
                   std::vector<double>& scratch);

/// Sums over the bins of a magnitude spectrum m.
struct SpectrumSums {
  float magnitudes = 0;    ///< m
  float bin_weighted = 0;  ///< m * bin
  float changes = 0;       ///< (m - previous m)^2
};

/// Replaces `magnitudes`, whose size is a multiple of `simd_width`, by the square roots of `power`.
SpectrumSums update_magnitudes(std::span<float> magnitudes, const float* power);

}  // namespace genrekit::audio
