#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

struct TreeSettings {
  std::size_t min_leaf_rows = 2;
  std::size_t max_depth = 30;
  double confidence = 0.25;  ///< C4.5 pruning confidence: lower prunes more, and 1 disables pruning.
};

struct TreeNode {
  Indices class_counts;  ///< The number of training rows of each class at this node.
  std::size_t column = 0;
  float threshold = 0;
  std::size_t left_child = 0;  ///< The child for values <= `threshold`; 0 in a leaf.
  std::size_t right_child = 0;

  [[nodiscard]] bool is_leaf() const { return left_child == 0; }
  [[nodiscard]] std::size_t row_count() const;
  [[nodiscard]] std::size_t majority_class() const;
};

class DecisionTree final : public Classifier {
 public:
  explicit DecisionTree(std::size_t columns, std::vector<TreeNode> nodes)
      : columns_(columns), nodes_(std::move(nodes)) {}

  /// The root is first, and every node precedes its children.
  [[nodiscard]] const std::vector<TreeNode>& nodes() const { return nodes_; }

  [[nodiscard]] Matrix predict(const Rows& rows) const override;
  [[nodiscard]] std::string_view type() const override { return "tree"; }
  void save(Writer& writer) const override;
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override;

 private:
  std::size_t columns_;
  std::vector<TreeNode> nodes_;
};

/// Splits by information gain, then prunes. A leaf predicts the class frequencies of its training rows.
Estimator make_decision_tree(TreeSettings settings = {});

FittedClassifier load_tree(Reader& reader);

/// Returns the nodes of the pruned tree. `labels` must be single-label.
std::vector<TreeNode> grow_tree(const Matrix& rows, const Labels& labels, const TreeSettings& settings);

/// C4.5's pessimistic error rate: the rate at which at most `errors` in `rows` has probability `confidence`.
double compute_pessimistic_error(std::size_t errors, std::size_t rows, double confidence);

}  // namespace genrekit::learn
