#include "learn/classifiers/packed_matrix.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/classifiers/packed_matrix.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::learn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
constexpr std::size_t width = hn::MaxLanes(Floats());

/// Reduces `Queries` rows against one panel, with the accumulators in registers.
template <PackedMatrix::Reduction Operation, std::size_t Queries>
HWY_INLINE void reduce_tile(MatrixView<float> target, MatrixView<const float> queries,
                            const PackedMatrix::Column* panel) {
  constexpr std::size_t vectors = width == 16 || Queries == 1 ? 4 : 2;
  const Floats d;
  for (std::size_t first = 0; first < target.columns; first += vectors * width) {
    hn::Vec<Floats> sums[Queries * vectors];
#pragma GCC unroll 16
    for (auto& sum : sums) sum = hn::Zero(d);
    for (std::size_t k = 0; k < queries.columns; ++k) {
#pragma GCC unroll 16
      for (std::size_t index = 0; index < Queries * vectors; ++index) {
        auto left = hn::Set(d, queries.data[index / vectors * queries.stride + k]);
        auto right = hn::Load(d, panel[k].data() + first + index % vectors * width);
        if constexpr (Operation == PackedMatrix::Reduction::squared_differences)
          left = right = hn::Sub(left, right);
        sums[index] = hn::MulAdd(left, right, sums[index]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t index = 0; index < Queries * vectors; ++index) {
      const std::size_t column = first + index % vectors * width;
      float* row = target.data + index / vectors * target.stride;
      if (column + width <= target.columns) {
        hn::StoreU(sums[index], d, row + column);
      } else if (column < target.columns) {
        float tail[width];
        hn::StoreU(sums[index], d, tail);
        std::copy_n(tail, target.columns - column, row + column);
      }
    }
  }
}

template <PackedMatrix::Reduction Operation>
void reduce_panels(MatrixView<float> target, MatrixView<const float> queries,
                   const PackedMatrix::Column* panel) {
  for (std::size_t first = 0; first < target.columns;
       first += PackedMatrix::rows_per_panel, panel += queries.columns) {
    const auto output =
        target.slice_columns(first, std::min(PackedMatrix::rows_per_panel, target.columns - first));
    std::size_t i = 0;
    for (; i + 4 <= queries.rows; i += 4)
      reduce_tile<Operation, 4>(output.slice_rows(i, 4), queries.slice_rows(i, 4), panel);
    for (; i < queries.rows; ++i)
      reduce_tile<Operation, 1>(output.slice_rows(i, 1), queries.slice_rows(i, 1), panel);
  }
}

void reduce_kernel(MatrixView<float> target, PackedMatrix::Reduction reduction,
                   MatrixView<const float> queries, const PackedMatrix::Column* panel) {
  if (reduction == PackedMatrix::Reduction::products)
    return reduce_panels<PackedMatrix::Reduction::products>(target, queries, panel);
  reduce_panels<PackedMatrix::Reduction::squared_differences>(target, queries, panel);
}

}  // namespace genrekit::learn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::learn {

HWY_EXPORT(reduce_kernel);

Vector PackedMatrix::row(std::size_t index) const {
  Vector values(columns_);
  for (std::size_t k = 0; k < columns_; ++k)
    values[k] = values_[index / rows_per_panel * columns_ + k][index % rows_per_panel];
  return values;
}

void PackedMatrix::set_row(std::size_t index, std::span<const float> values) {
  assert(index < rows_ && values.size() == columns_);
  for (std::size_t k = 0; k < columns_; ++k)
    values_[index / rows_per_panel * columns_ + k][index % rows_per_panel] = values[k];
}

void PackedMatrix::reduce_pairwise(MatrixView<float> target, Reduction reduction,
                                   MatrixView<const float> queries, std::size_t first) const {
  assert(first % rows_per_panel == 0 && first + target.columns <= rows_ && queries.columns == columns_);
  HWY_DYNAMIC_DISPATCH(reduce_kernel)
  (target, reduction, queries, values_.data() + first / rows_per_panel * columns_);
}

}  // namespace genrekit::learn
#endif
