#include "audio/kernels.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "audio/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::audio::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, simd_width>;
using Lanes = hn::Vec<Floats>;
constexpr std::size_t width = hn::MaxLanes(Floats());

/// Calls `step(tag, index)` for each full vector, then for each remaining element.
template <class Step>
HWY_INLINE void for_each_vector(std::size_t count, Step step) {
  std::size_t i = 0;
  for (; i + width <= count; i += width) step(Floats(), i);
  for (; i < count; ++i) step(hn::CappedTag<float, 1>(), i);
}

HWY_INLINE float sum_lanes(Lanes lanes) { return hn::GetLane(hn::SumOfLanes(Floats(), lanes)); }

void multiply_kernel(float* target, const float* a, const float* b, std::size_t count) {
  for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, target + i);
  });
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_mapped(Tag d, const float* values, AffineClamp mapping) {
  return hn::Max(hn::MulAdd(hn::LoadU(d, values), hn::Set(d, mapping.scale), hn::Set(d, mapping.offset)),
                 hn::Set(d, mapping.floor));
}

void compute_logs_kernel(float* values, std::size_t count, AffineClamp mapping) {
  for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Log(d, load_mapped(d, values + i, mapping)), d, values + i);
  });
}

void compute_roots_kernel(float* target, const float* source, std::size_t count, AffineClamp mapping) {
  for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Sqrt(load_mapped(d, source + i, mapping)), d, target + i);
  });
}

/// Bitonic sorting network. Its comparisons are data-independent, so each lane sorts one column.
void sort_columns_kernel(MatrixView<float> matrix) {
  const Floats d;
  for (std::size_t column = 0; column < matrix.columns; column += width) {
    const auto compare_and_swap = [&](std::size_t low, std::size_t high) HWY_ATTR {
      float* first = matrix.data + low * matrix.stride + column;
      float* second = matrix.data + high * matrix.stride + column;
      const Lanes a = hn::LoadU(d, first);
      const Lanes b = hn::LoadU(d, second);
      hn::StoreU(hn::Min(a, b), d, first);
      hn::StoreU(hn::Max(a, b), d, second);
    };
    for (std::size_t run = 2; run <= matrix.rows; run *= 2) {
      for (std::size_t gap = run / 2; gap > 0; gap /= 2) {
        const std::size_t partner = gap == run / 2 ? run - 1 : gap;
        for (std::size_t pair = 0; pair < matrix.rows / 2; ++pair) {
          const std::size_t low = pair + (pair & ~(gap - 1));
          compare_and_swap(low, low ^ partner);
        }
      }
    }
  }
}

void unpack_power_kernel(float* power, std::size_t count, const float* pairs, std::size_t n,
                         const float* cosines, const float* sines) {
  for_each_vector(count, [&](auto d, std::size_t bin) HWY_ATTR {
    hn::Vec<decltype(d)> re, im, mirror_re, mirror_im;
    hn::LoadInterleaved2(d, pairs + 2 * bin, re, im);
    hn::LoadInterleaved2(d, pairs + 2 * (n - bin - (hn::Lanes(d) - 1)), mirror_re, mirror_im);
    mirror_re = hn::Reverse(d, mirror_re);
    mirror_im = hn::Reverse(d, mirror_im);
    // Twice the transforms of the even and odd samples, combined by one butterfly.
    const auto odd_re = hn::Add(im, mirror_im);
    const auto odd_im = hn::Sub(mirror_re, re);
    const auto cosine = hn::LoadU(d, cosines + bin);
    const auto sine = hn::LoadU(d, sines + bin);
    const auto x = hn::MulAdd(cosine, odd_re, hn::MulAdd(sine, odd_im, hn::Add(re, mirror_re)));
    const auto y = hn::MulAdd(cosine, odd_im, hn::NegMulAdd(sine, odd_re, hn::Sub(im, mirror_im)));
    hn::StoreU(hn::Mul(hn::Set(d, 0.25F), hn::MulAdd(x, x, hn::Mul(y, y))), d, power + bin);
  });
}

void apply_filters_kernel(float* bands, const BinRange* filters, std::size_t count, const float* weights,
                          const float* bins) {
  const Floats d;
  for (std::size_t band = 0; band < count; ++band) {
    const BinRange range = filters[band];
    Lanes sum = hn::Zero(d);
    for (std::size_t i = 0; i < range.count; i += width) {
      sum = hn::MulAdd(hn::LoadU(d, weights + i), hn::LoadU(d, bins + range.first + i), sum);
    }
    bands[band] = sum_lanes(sum);
    weights += range.count;
  }
}

MagnitudeSums sum_magnitudes_kernel(const SpectrumHistory& spectra, std::size_t count) {
  const Floats d;
  Lanes magnitudes = hn::Zero(d), squares = magnitudes, fourth_powers = magnitudes,
        short_lag_products = magnitudes, long_lag_products = magnitudes;
  Lanes changes = magnitudes, slopes = magnitudes, change_slope = magnitudes;
  for (std::size_t i = 0; i < count; i += width) {
    const auto mask = hn::FirstN(d, std::min(count - i, width));
    const auto load = [&](const float* bins)
                          HWY_ATTR { return hn::IfThenElseZero(mask, hn::LoadU(d, bins + i)); };
    const Lanes m = load(spectra.current);
    const Lanes square = hn::Mul(m, m);
    const Lanes change = hn::Sub(m, load(spectra.previous));
    const Lanes slope = hn::Sub(hn::Add(load(spectra.current + 1), load(spectra.previous + 1)),
                                hn::Add(load(spectra.current - 1), load(spectra.previous - 1)));
    magnitudes = hn::Add(magnitudes, m);
    squares = hn::Add(squares, square);
    fourth_powers = hn::MulAdd(square, square, fourth_powers);
    short_lag_products = hn::MulAdd(m, load(spectra.short_lag), short_lag_products);
    long_lag_products = hn::MulAdd(m, load(spectra.long_lag), long_lag_products);
    changes = hn::MulAdd(change, change, changes);
    slopes = hn::MulAdd(slope, slope, slopes);
    change_slope = hn::MulAdd(change, slope, change_slope);
  }
  return {sum_lanes(magnitudes),
          sum_lanes(squares),
          sum_lanes(fourth_powers),
          sum_lanes(short_lag_products),
          sum_lanes(long_lag_products),
          sum_lanes(changes),
          sum_lanes(slopes),
          sum_lanes(change_slope)};
}

}  // namespace genrekit::audio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::audio {

HWY_EXPORT(multiply_kernel);
HWY_EXPORT(compute_logs_kernel);
HWY_EXPORT(compute_roots_kernel);
HWY_EXPORT(sort_columns_kernel);
HWY_EXPORT(unpack_power_kernel);
HWY_EXPORT(apply_filters_kernel);
HWY_EXPORT(sum_magnitudes_kernel);

void multiply(std::span<float> target, std::span<const float> a, std::span<const float> b) {
  assert(target.size() == a.size() && a.size() == b.size());
  HWY_DYNAMIC_DISPATCH(multiply_kernel)(target.data(), a.data(), b.data(), a.size());
}

void compute_logs(std::span<float> values, AffineClamp mapping) {
  HWY_DYNAMIC_DISPATCH(compute_logs_kernel)(values.data(), values.size(), mapping);
}

void compute_square_roots(std::span<float> target, std::span<const float> source, AffineClamp mapping) {
  assert(target.size() == source.size());
  HWY_DYNAMIC_DISPATCH(compute_roots_kernel)(target.data(), source.data(), source.size(), mapping);
}

void sort_columns(MatrixView<float> matrix) {
  assert((matrix.rows & (matrix.rows - 1)) == 0 && matrix.columns == pad_to_simd_width(matrix.columns));
  HWY_DYNAMIC_DISPATCH(sort_columns_kernel)(matrix);
}

void unpack_power(std::span<float> power, std::span<const float> pairs, const float* cosines,
                  const float* sines) {
  const std::size_t n = pairs.size() / 2 - 1;
  assert(power.size() <= n);
  HWY_DYNAMIC_DISPATCH(unpack_power_kernel)(power.data(), power.size(), pairs.data(), n, cosines, sines);
}

void apply_filters(std::span<float> bands, std::span<const BinRange> filters, const float* weights,
                   const float* bins) {
  assert(bands.size() == filters.size());
  HWY_DYNAMIC_DISPATCH(apply_filters_kernel)(bands.data(), filters.data(), filters.size(), weights, bins);
}

MagnitudeSums sum_magnitudes(const SpectrumHistory& spectra, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(sum_magnitudes_kernel)(spectra, count);
}

}  // namespace genrekit::audio
#endif
