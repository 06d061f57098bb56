#include "learn/folds.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/random.hpp"

namespace genrekit::learn {

std::vector<Indices> shuffle_groups(const Indices& groups, std::uint64_t seed) {
  std::map<std::size_t, Indices> rows_by_group;
  for (std::size_t row = 0; row < groups.size(); ++row) rows_by_group[groups[row]].push_back(row);
  auto order = rows_by_group | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  Random(seed).shuffle(order);
  return order;
}

Indices assign_folds(const Labels& labels, const Indices& groups, const std::vector<double>& fractions,
                     std::uint64_t seed) {
  std::vector<Indices> order = shuffle_groups(groups, seed);
  std::ranges::stable_sort(order, std::greater(), &Indices::size);

  // Greedy assignment, largest group first, to the fold with the lowest class load and then row load.
  const Indices class_sizes = labels.count_class_sizes();
  std::vector<Indices> fold_class_counts(fractions.size(), Indices(labels.class_count));
  Indices fold_sizes(fractions.size());
  Indices fold_indices(groups.size());
  for (const Indices& rows : order) {
    std::map<std::size_t, double> group_class_counts;
    for (const std::size_t row : rows) {
      for (const std::size_t label : labels.row_classes[row]) ++group_class_counts[label];
    }
    // Including half of the group's own count keeps a large group out of a small fold.
    const auto compute_load = [&](std::size_t fold) {
      double class_load = 0;
      for (const auto& [label, count] : group_class_counts) {
        class_load += count * (static_cast<double>(fold_class_counts[fold][label]) + count / 2) /
                      static_cast<double>(class_sizes[label]);
      }
      return std::pair(class_load / fractions[fold], static_cast<double>(fold_sizes[fold]) / fractions[fold]);
    };
    const std::size_t fold = std::ranges::min(make_index_range(fractions.size()), {}, compute_load);
    fold_sizes[fold] += rows.size();
    for (const std::size_t row : rows) {
      fold_indices[row] = fold;
      for (const std::size_t label : labels.row_classes[row]) ++fold_class_counts[fold][label];
    }
  }
  return fold_indices;
}

std::vector<Split> make_splits(const Indices& fold_indices) {
  const std::set<std::size_t> folds(fold_indices.begin(), fold_indices.end());
  std::vector<Split> splits;
  if (folds.size() < 2) return splits;
  for (const std::size_t fold : folds) {
    Split& split = splits.emplace_back();
    for (std::size_t row = 0; row < fold_indices.size(); ++row) {
      (fold_indices[row] == fold ? split.test : split.train).push_back(row);
    }
  }
  return splits;
}

std::vector<Split> make_grouped_folds(const Labels& labels, const Indices& groups, std::size_t count,
                                      std::uint64_t seed) {
  return make_splits(assign_folds(labels, groups, std::vector<double>(count, 1), seed));
}

}  // namespace genrekit::learn
