#include "learn/blend/quantized_matrix.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/blend/quantized_matrix.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::learn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sums the elementwise minima of `b` and `Rows` rows of `a`, so that each load of `b` is reused.
template <std::size_t Rows>
HWY_INLINE void sum_minima_tile(MatrixView<float> target, MatrixView<const std::uint8_t> a,
                                const std::uint8_t* b) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < Rows; ++i) {
    target.row(i)[0] = static_cast<float>(std::transform_reduce(
        b, b + a.columns, a.row(i).data(), 0, std::plus(), [](int x, int y) { return std::min(x, y); }));
  }
#else
  const hn::CappedTag<std::uint8_t, QuantizedMatrix::line_bytes> d;
  const hn::Repartition<std::uint64_t, decltype(d)> wide;
  const std::size_t width = hn::Lanes(d);
  hn::Vec<decltype(wide)> sums[Rows];
#pragma GCC unroll 4
  for (auto& sum : sums) sum = hn::Zero(wide);
  // The sum of three elements fits in a byte.
  for (std::size_t offset = 0; offset < a.columns; offset += 3 * width) {
    const auto first = hn::Load(d, b + offset);
    const auto second = hn::Load(d, b + offset + width);
    const auto third = hn::Load(d, b + offset + 2 * width);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Rows; ++i) {
      const std::uint8_t* row = a.data + i * a.stride + offset;
      const auto partial_sum =
          hn::Add(hn::Min(first, hn::Load(d, row)), hn::Min(second, hn::Load(d, row + width)));
      sums[i] =
          hn::Add(sums[i], hn::SumsOf8(hn::Add(partial_sum, hn::Min(third, hn::Load(d, row + 2 * width)))));
    }
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Rows; ++i)
    target.row(i)[0] =
        static_cast<float>(static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(wide, sums[i]))));
#endif
}

void sum_minima(MatrixView<float> target, MatrixView<const std::uint8_t> a,
                MatrixView<const std::uint8_t> b) {
  for (std::size_t j = 0; j < b.rows; ++j) {
    const MatrixView<float> column = target.slice_columns(j, 1);
    std::size_t i = 0;
    for (; i + 4 <= a.rows; i += 4)
      sum_minima_tile<4>(column.slice_rows(i, 4), a.slice_rows(i, 4), b.row(j).data());
    for (; i < a.rows; ++i) sum_minima_tile<1>(column.slice_rows(i, 1), a.slice_rows(i, 1), b.row(j).data());
  }
}

}  // namespace genrekit::learn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::learn {

HWY_EXPORT(sum_minima);

QuantizedMatrix::QuantizedMatrix(std::span<const std::int8_t> codes, std::size_t columns)
    : columns_(columns) {
  constexpr std::size_t max_step = 3 * line_bytes;
  stride_ = (columns + max_step - 1) / max_step * max_step;
  sums_.resize(codes.size() / columns);
  lines_.resize(rows() * stride_ / line_bytes);
  for (std::size_t i = 0; i < rows(); ++i) {
    const std::span row(reinterpret_cast<std::uint8_t*>(lines_.data()) + i * stride_, columns);
    std::ranges::transform(codes.subspan(i * columns, columns), row.begin(), [](std::int8_t code) {
      return static_cast<std::uint8_t>(std::clamp<std::int8_t>(code, -clip_limit, clip_limit) + clip_limit);
    });
    sums_[i] = static_cast<float>(std::accumulate(row.begin(), row.end(), 0U));
  }
}

MatrixView<const std::uint8_t> QuantizedMatrix::bytes() const {
  return {reinterpret_cast<const std::uint8_t*>(lines_.data()), rows(), stride_, stride_};
}

std::vector<std::int8_t> QuantizedMatrix::values() const {
  std::vector<std::int8_t> codes(rows() * columns_);
  for (std::size_t i = 0; i < rows(); ++i) {
    std::ranges::transform(bytes().row(i).first(columns_), &codes[i * columns_],
                           [](std::uint8_t byte) { return static_cast<std::int8_t>(byte - clip_limit); });
  }
  return codes;
}

Matrix QuantizedMatrix::compute_l1_distances(const QuantizedMatrix& others) const {
  assert(columns_ == others.columns_);
  constexpr std::size_t rows_per_task = 16;  // These stay in the L1 cache while `others` is streamed.
  Matrix result(rows(), others.rows());
  parallel_ranges(rows(), rows_per_task, [&](std::size_t first, std::size_t count) {
    HWY_DYNAMIC_DISPATCH(sum_minima)
    (result.view().slice_rows(first, count), bytes().slice_rows(first, count), others.bytes());
    for (std::size_t i = first; i < first + count; ++i) {
      const auto row = result.row(i);
      for (std::size_t j = 0; j < row.size(); ++j) row[j] = sums_[i] + others.sums_[j] - 2 * row[j];
    }
  });
  return result;
}

}  // namespace genrekit::learn
#endif
