#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "learn/classifiers/tree.hpp"

namespace genrekit::learn {
namespace {

struct ColumnEntry {
  float value;
  std::uint32_t row;
};

struct SplitCandidate {
  double entropy = HUGE_VAL;  ///< Summed over the rows of both sides.
  std::size_t left_count = 0;
};

/// Sorts each column once. The rows of a node are then one sorted range in every column.
class TreeBuilder {
 public:
  TreeBuilder(const Matrix& rows, const Labels& labels, const TreeSettings& settings)
      : settings_(settings),
        class_count_(labels.class_count),
        columns_(rows.columns()),
        goes_left_(rows.rows()),
        n_log_n_(rows.rows() + 1) {
    for (const Indices& classes : labels.row_classes) row_classes_.push_back(classes.front());
    for (std::size_t n = 1; n < n_log_n_.size(); ++n) n_log_n_[n] = static_cast<double>(n) * std::log(n);
    parallel_for(columns_.size(), [&](std::size_t j) {
      for (std::uint32_t i = 0; i < rows.rows(); ++i) columns_[j].push_back({rows(i, j), i});
      std::ranges::stable_sort(columns_[j], {}, &ColumnEntry::value);
    });
  }

  /// Appends the pruned subtree for a range of rows, and returns its estimated error count.
  double grow_subtree(std::vector<TreeNode>& nodes, std::size_t first, std::size_t count, std::size_t depth) {
    TreeNode leaf{Indices(class_count_)};
    for (const ColumnEntry& entry : get_entries(0, first, count))
      ++leaf.class_counts[row_classes_[entry.row]];
    const std::size_t errors = count - leaf.class_counts[leaf.majority_class()];
    const double leaf_errors =
        static_cast<double>(count) * compute_pessimistic_error(errors, count, settings_.confidence);
    const std::size_t index = nodes.size();
    nodes.push_back(leaf);
    if (errors == 0 || depth >= settings_.max_depth) return leaf_errors;

    std::vector<SplitCandidate> candidates(columns_.size());
    for_each_column(count, [&](std::size_t j) {
      candidates[j] = find_best_split(get_entries(j, first, count), leaf.class_counts);
    });
    const std::size_t column =
        std::ranges::min_element(candidates, {}, &SplitCandidate::entropy) - candidates.begin();
    const std::size_t left_count = candidates[column].left_count;
    if (left_count == 0) return leaf_errors;

    const auto entries = get_entries(column, first, count);
    const float midpoint = entries[left_count - 1].value / 2 + entries[left_count].value / 2;
    nodes[index].column = column;
    nodes[index].threshold = midpoint < entries[left_count].value ? midpoint : entries[left_count - 1].value;
    for (std::size_t i = 0; i < count; ++i) goes_left_[entries[i].row] = i < left_count ? 1 : 0;
    for_each_column(count, [&](std::size_t j) {
      std::ranges::stable_partition(get_entries(j, first, count),
                                    [&](ColumnEntry entry) { return goes_left_[entry.row] != 0; });
    });
    nodes[index].left_child = nodes.size();
    double split_errors = grow_subtree(nodes, first, left_count, depth + 1);
    nodes[index].right_child = nodes.size();
    split_errors += grow_subtree(nodes, first + left_count, count - left_count, depth + 1);
    if (settings_.confidence == 1 || split_errors < leaf_errors) return split_errors;
    nodes.resize(index);
    nodes.push_back(leaf);
    return leaf_errors;
  }

 private:
  std::span<ColumnEntry> get_entries(std::size_t column, std::size_t first, std::size_t count) {
    return std::span(columns_[column]).subspan(first, count);
  }

  void for_each_column(std::size_t rows, const std::function<void(std::size_t)>& task) const {
    constexpr std::size_t entries_per_task = 8192;
    parallel_ranges(columns_.size(), entries_per_task / rows + 1, [&](std::size_t first, std::size_t count) {
      for (std::size_t j = first; j < first + count; ++j) task(j);
    });
  }

  [[nodiscard]] SplitCandidate find_best_split(std::span<const ColumnEntry> entries,
                                               const Indices& class_counts) const {
    Indices left_counts(class_count_);
    double class_term = 0;
    for (const std::size_t rows : class_counts) class_term += n_log_n_[rows];
    SplitCandidate best;
    for (std::size_t i = 1; i < entries.size() && entries.size() - i >= settings_.min_leaf_rows; ++i) {
      const std::size_t label = row_classes_[entries[i - 1].row];
      const std::size_t moved = ++left_counts[label];
      const std::size_t right_count = class_counts[label] - moved;
      class_term += n_log_n_[moved] - n_log_n_[moved - 1] + n_log_n_[right_count] - n_log_n_[right_count + 1];
      if (i < settings_.min_leaf_rows || entries[i - 1].value == entries[i].value) continue;
      const double entropy = n_log_n_[i] + n_log_n_[entries.size() - i] - class_term;
      if (entropy < best.entropy) best = {entropy, i};
    }
    return best;
  }

  TreeSettings settings_;
  std::size_t class_count_;
  Indices row_classes_;
  std::vector<std::vector<ColumnEntry>> columns_;
  std::vector<std::uint8_t> goes_left_;
  std::vector<double> n_log_n_;
};

}  // namespace

std::vector<TreeNode> grow_tree(const Matrix& rows, const Labels& labels, const TreeSettings& settings) {
  std::vector<TreeNode> nodes;
  TreeBuilder(rows, labels, settings).grow_subtree(nodes, 0, rows.rows(), 0);
  return nodes;
}

double compute_pessimistic_error(std::size_t errors, std::size_t rows, double confidence) {
  constexpr int bisection_steps = 24;
  std::vector<double> log_binomials{0};
  for (std::size_t k = 1; k <= errors; ++k) {
    log_binomials.push_back(log_binomials.back() +
                            std::log(static_cast<double>(rows - k + 1) / static_cast<double>(k)));
  }
  double low = 0;
  double high = 1;
  for (int step = 0; step < bisection_steps; ++step) {
    const double rate = (low + high) / 2;
    const double log_zero_errors = static_cast<double>(rows) * std::log(1 - rate);
    const double log_odds = std::log(rate / (1 - rate));
    double probability = 0;
    for (std::size_t k = 0; k <= errors; ++k) {
      probability += std::exp(log_binomials[k] + log_zero_errors + static_cast<double>(k) * log_odds);
    }
    (probability > confidence ? low : high) = rate;
  }
  return (low + high) / 2;
}

}  // namespace genrekit::learn
