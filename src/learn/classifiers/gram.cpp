#include "learn/classifiers/gram.hpp"

#include <algorithm>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/classifiers/gram.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::learn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// For each column c of the run: sums += c * (c . vectors).
void add_columns(Lanes* sums, const Lanes* vectors, const GramOperator::Entry* entries,
                 const GramOperator::ColumnRun& run) {
  const hn::CappedTag<double, lane_count> d;
  const std::size_t length = run.length;
  const GramOperator::Entry* column = entries + run.first_entry;
  for (std::size_t remaining = run.columns; remaining > 0; --remaining, column += length) {
    for (std::size_t lane = 0; lane < lane_count; lane += hn::Lanes(d)) {
      const auto add = [&](std::size_t i, auto sum) HWY_ATTR {
        return hn::MulAdd(hn::Set(d, column[i].value), hn::Load(d, vectors[column[i].row].data() + lane),
                          sum);
      };
      auto even = hn::Zero(d);
      auto odd = hn::Zero(d);
      for (std::size_t i = 1; i < length; i += 2) {
        even = add(i - 1, even);
        odd = add(i, odd);
      }
      const auto weight = hn::Add(length % 2 == 1 ? add(length - 1, even) : even, odd);
      for (std::size_t i = 0; i < length; ++i) {
        double* sum = sums[column[i].row].data() + lane;
        hn::Store(hn::MulAdd(hn::Set(d, column[i].value), weight, hn::Load(d, sum)), d, sum);
      }
    }
  }
}

}  // namespace genrekit::learn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::learn {

HWY_EXPORT(add_columns);

GramOperator::GramOperator(const Rows& rows, std::size_t columns) : diagonal_(rows.size()) {
  for (const Row& row : rows) {
    double& sum = squared_norms_.emplace_back(1);
    for_each_entry(*row, 0, columns, [&](std::size_t, double value) { sum += value * value; });
  }
  std::vector<std::uint32_t> lengths(columns + 1);
  for (const Row& row : rows)
    for_each_entry(*row, 0, columns, [&](std::size_t column, float) { ++lengths[column]; });
  lengths[columns] = static_cast<std::uint32_t>(rows.size());

  Indices length_histogram(rows.size() + 1);
  for (const std::uint32_t length : lengths) ++length_histogram[length];
  Indices length_offsets(rows.size() + 1);
  std::size_t total = 0;
  for (std::size_t length = 2; length <= rows.size(); ++length) {
    length_offsets[length] = total;
    total += length * length_histogram[length];
  }
  constexpr std::size_t singleton = SIZE_MAX;
  Indices column_offsets(lengths.size(), singleton);
  for (std::size_t column = 0; column < lengths.size(); ++column) {
    if (lengths[column] < 2) continue;
    column_offsets[column] = length_offsets[lengths[column]];
    length_offsets[lengths[column]] += lengths[column];
  }

  entries_.resize(total);
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    const auto add_entry = [&](std::size_t column, float value) {
      if (column_offsets[column] == singleton) {
        diagonal_[i] += double{value} * value;
      } else {
        entries_[column_offsets[column]++] = {i, value};
      }
    };
    for_each_entry(*rows[i], 0, columns, add_entry);
    add_entry(columns, 1);
  }
  partition_tasks(length_histogram);
}

void GramOperator::partition_tasks(const Indices& length_histogram) {
  // Each task has its own accumulators, which cost about as much as a few entries per row.
  constexpr std::size_t max_tasks = 8;
  constexpr std::size_t min_entries_per_row = 64;
  const std::size_t quota = std::max(entries_.size() / max_tasks, min_entries_per_row * diagonal_.size());
  std::size_t first = 0;
  for (std::size_t length = 2; length < length_histogram.size(); ++length) {
    for (std::size_t remaining = length_histogram[length]; remaining > 0;) {
      if (first >= tasks_.size() * quota) tasks_.emplace_back();
      const std::size_t count = std::min(remaining, (tasks_.size() * quota - first) / length + 1);
      tasks_.back().push_back({first, length, count});
      first += count * length;
      remaining -= count;
    }
  }
}

RowLanes GramOperator::multiply(const RowLanes& vectors) const {
  std::vector<RowLanes> partial_sums(tasks_.size());
  parallel_for(tasks_.size(), [&](std::size_t task) {
    partial_sums[task].resize(vectors.size());
    for (const ColumnRun& run : tasks_[task]) {
      HWY_DYNAMIC_DISPATCH(add_columns)(partial_sums[task].data(), vectors.data(), entries_.data(), run);
    }
  });
  RowLanes product(vectors.size());
  for (std::size_t i = 0; i < product.size(); ++i) {
    Lanes sum{};
    for (std::size_t lane = 0; lane < lane_count; ++lane) sum[lane] = diagonal_[i] * vectors[i][lane];
    for (const RowLanes& partial_sum : partial_sums) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) sum[lane] += partial_sum[i][lane];
    }
    product[i] = sum;
  }
  return product;
}

}  // namespace genrekit::learn
#endif
