#include "core/kernels.hpp"

#include <algorithm>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Lanes = hn::Vec<Floats>;
constexpr std::size_t width = hn::MaxLanes(Floats());

/// Computes Rows x Columns dot products together, so that each load is used by several accumulator registers.
template <std::size_t Rows, std::size_t Columns>
HWY_INLINE void add_tile(float* target, std::size_t target_stride, float factor, const float* a,
                         std::size_t a_stride, const float* b, std::size_t b_stride, std::size_t length) {
  const Floats d;
  Lanes sums[Rows * Columns];
#pragma GCC unroll 16
  for (Lanes& sum : sums) sum = hn::Zero(d);
  const auto accumulate = [&](std::size_t offset, auto mask) HWY_ATTR {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Rows; ++i) {
      const Lanes left = mask(hn::LoadU(d, a + i * a_stride + offset));
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Columns; ++j) {
        sums[i * Columns + j] =
            hn::MulAdd(left, hn::LoadU(d, b + j * b_stride + offset), sums[i * Columns + j]);
      }
    }
  };
  std::size_t processed = 0;
  for (; processed + width <= length; processed += width)
    accumulate(processed, [](Lanes all) HWY_ATTR { return all; });
  if (processed > 0 && processed < length) {
    // The last vector overlaps the previous one, so the lanes that were already summed are zeroed.
    const auto summed = hn::FirstN(d, width - (length - processed));
    accumulate(length - width, [&](Lanes all) HWY_ATTR { return hn::IfThenZeroElse(summed, all); });
    processed = length;
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Rows; ++i) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Columns; ++j) {
      float sum = hn::GetLane(hn::SumOfLanes(d, sums[i * Columns + j]));
      for (std::size_t k = processed; k < length; ++k) sum += a[i * a_stride + k] * b[j * b_stride + k];
      target[i * target_stride + j] += factor * sum;
    }
  }
}

template <std::size_t Rows>
void add_strip(MatrixView<float> target, float factor, MatrixView<const float> a, MatrixView<const float> b) {
  constexpr std::size_t columns = width == 16 ? 4 : 3;  // Limited by the register count.
  std::size_t j = 0;
  for (; j + columns <= b.rows; j += columns) {
    add_tile<Rows, columns>(target.data + j, target.stride, factor, a.data, a.stride, b.data + j * b.stride,
                            b.stride, a.columns);
  }
  for (; j < b.rows; ++j) {
    add_tile<Rows, 1>(target.data + j, target.stride, factor, a.data, a.stride, b.data + j * b.stride,
                      b.stride, a.columns);
  }
}

void add_product_simd(MatrixView<float> target, float factor, MatrixView<const float> a,
                      MatrixView<const float> b) {
  constexpr std::size_t cached_floats = 48 * 1024;  // Keeps the current tile of `b` in the L2 cache.
  const std::size_t step = (cached_floats / (12 * std::max<std::size_t>(b.columns, 1)) + 1) * 12;
  for (std::size_t first = 0; first < b.rows; first += step) {
    const auto tile = b.slice_rows(first, std::min(step, b.rows - first));
    const auto target_tile = target.slice_columns(first, tile.rows);
    std::size_t i = 0;
    for (; i + 4 <= a.rows; i += 4)
      add_strip<4>(target_tile.slice_rows(i, 4), factor, a.slice_rows(i, 4), tile);
    for (; i < a.rows; ++i) add_strip<1>(target_tile.slice_rows(i, 1), factor, a.slice_rows(i, 1), tile);
  }
}

float dot_simd(const float* a, const float* b, std::size_t length) {
  float sum = 0;
  add_tile<1, 1>(&sum, 0, 1, a, 0, b, 0, length);
  return sum;
}

void add_scaled_simd(float* target, float factor, const float* source, std::size_t length) {
  const Floats d;
  std::size_t i = 0;
  for (; i + width <= length; i += width) {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, source + i), hn::LoadU(d, target + i)), d,
               target + i);
  }
  for (; i < length; ++i) target[i] += factor * source[i];
}

void exponentiate_simd(float* values, std::size_t length) {
  const Floats d;
  std::size_t i = 0;
  for (; i + width <= length; i += width) hn::StoreU(hn::Exp(d, hn::LoadU(d, values + i)), d, values + i);
  float remainder[width] = {};
  std::copy(values + i, values + length, remainder);
  hn::StoreU(hn::Exp(d, hn::LoadU(d, remainder)), d, remainder);
  std::copy_n(remainder, length - i, values + i);
}

}  // namespace genrekit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit {

HWY_EXPORT(add_product_simd);
HWY_EXPORT(dot_simd);
HWY_EXPORT(add_scaled_simd);
HWY_EXPORT(exponentiate_simd);

float dot(std::span<const float> a, std::span<const float> b) {
  assert(a.size() == b.size());
  return HWY_DYNAMIC_DISPATCH(dot_simd)(a.data(), b.data(), a.size());
}

void add_scaled(std::span<float> target, float factor, std::span<const float> source) {
  assert(target.size() == source.size());
  HWY_DYNAMIC_DISPATCH(add_scaled_simd)(target.data(), factor, source.data(), source.size());
}

void exponentiate(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(exponentiate_simd)(values.data(), values.size());
}

void add_product_transposed(MatrixView<float> target, float factor, MatrixView<const float> a,
                            MatrixView<const float> b) {
  assert(a.columns == b.columns && target.rows == a.rows && target.columns == b.rows);
  HWY_DYNAMIC_DISPATCH(add_product_simd)(target, factor, a, b);
}

Matrix multiply_transposed(MatrixView<const float> a, MatrixView<const float> b) {
  constexpr std::size_t rows_per_task = 64;
  Matrix result(a.rows, b.rows);
  parallel_ranges(a.rows, rows_per_task, [&](std::size_t first, std::size_t count) {
    add_product_transposed(result.view().slice_rows(first, count), 1, a.slice_rows(first, count), b);
  });
  return result;
}

}  // namespace genrekit
#endif
