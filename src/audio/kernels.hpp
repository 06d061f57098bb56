#pragma once

// SIMD kernels for audio analysis, dispatched at run time to the widest supported instruction set.

#include <span>

#include "core/matrix.hpp"

namespace genrekit::audio {

/// Filters and bin ranges are padded to a multiple of this number of floats, the widest SIMD vector.
constexpr std::size_t simd_width = 16;
constexpr std::size_t pad_to_simd_width(std::size_t count) {
  return (count + simd_width - 1) / simd_width * simd_width;
}

/// target = a * b
void multiply(std::span<float> target, std::span<const float> a, std::span<const float> b);

/// The map applied before a logarithm or square root: v becomes max(v * scale + offset, floor).
struct AffineClamp {
  float scale = 1;
  float offset = 0;
  float floor = 0;
};

/// Computes natural logarithms in place. The values must be positive after `mapping`.
void compute_logs(std::span<float> values, AffineClamp mapping);

void compute_square_roots(std::span<float> target, std::span<const float> source, AffineClamp mapping);

/// Sorts each column ascending. The row count is a power of two, the column count a multiple of `simd_width`.
void sort_columns(MatrixView<float> matrix);

/// The squared magnitudes of bins 0 to `power.size()` - 1 of a real signal of 2n samples, from the complex
/// transform of the same memory: n + 1 pairs, the last a copy of the first. `cosines` and `sines` are of
/// pi * bin / n. At most n bins.
void unpack_power(std::span<float> power, std::span<const float> pairs, const float* cosines,
                  const float* sines);

/// The bins from `first` to `first + count - 1`. In a filter bank, `count` is a multiple of `simd_width`.
struct BinRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// `weights` is the concatenation of the filters' coefficients.
void apply_filters(std::span<float> bands, std::span<const BinRange> filters, const float* weights,
                   const float* bins);

/// One bin range of the current magnitude spectrum and of three earlier ones. Each is read from one bin
/// before the range to one bin after its padded end.
struct SpectrumHistory {
  const float* current = nullptr;
  const float* previous = nullptr;
  const float* short_lag = nullptr;
  const float* long_lag = nullptr;
};

/// Sums over bins, where m is `current`, change is m - previous, and slope is the central difference of m +
/// previous along frequency.
struct MagnitudeSums {
  float magnitudes = 0;          ///< m
  float squares = 0;             ///< m^2
  float fourth_powers = 0;       ///< m^4
  float short_lag_products = 0;  ///< m * short_lag
  float long_lag_products = 0;   ///< m * long_lag
  float changes = 0;             ///< change^2
  float slopes = 0;              ///< slope^2
  float change_slope = 0;        ///< change * slope
};

MagnitudeSums sum_magnitudes(const SpectrumHistory& spectra, std::size_t count);

}  // namespace genrekit::audio
