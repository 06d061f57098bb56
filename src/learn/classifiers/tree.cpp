#include "learn/classifiers/tree.hpp"

#include <algorithm>
#include <numeric>

#include "core/argmax.hpp"
#include "core/error.hpp"
#include "learn/classifiers/one_vs_rest.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

constexpr std::size_t depth_limit = 200;

void describe_node(const std::vector<TreeNode>& nodes, const TreeNode& node, const std::string& indent,
                   const std::string& condition, const DisplayNames& names, std::vector<std::string>& lines) {
  if (node.is_leaf()) {
    const std::size_t label = node.majority_class();
    lines.push_back(std::format("{}{}: {} ({} of {} rows)", indent, condition.empty() ? "always" : condition,
                                get_class_name(names, label), node.class_counts[label], node.row_count()));
    return;
  }
  if (!condition.empty()) lines.push_back(indent + condition + ":");
  const std::string child_indent = condition.empty() ? indent : indent + "  ";
  const std::string column = get_column_name(names, node.column);
  describe_node(nodes, nodes[node.left_child], child_indent,
                std::format("if {} is at most {:.5g}", column, node.threshold), names, lines);
  describe_node(nodes, nodes[node.right_child], child_indent,
                std::format("if {} is above {:.5g}", column, node.threshold), names, lines);
}

}  // namespace

std::size_t TreeNode::row_count() const { return std::reduce(class_counts.begin(), class_counts.end()); }

std::size_t TreeNode::majority_class() const { return argmax(class_counts); }

Matrix DecisionTree::predict(const Rows& rows) const {
  const Matrix values = stack_checked_rows(rows, columns_);
  Matrix probabilities(rows.size(), nodes_.front().class_counts.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const TreeNode* node = nodes_.data();
    while (!node->is_leaf())
      node = &nodes_[values(i, node->column) <= node->threshold ? node->left_child : node->right_child];
    std::ranges::copy(node->class_counts, probabilities.row(i).begin());
    normalize_sum(probabilities.row(i));
  }
  return probabilities;
}

void DecisionTree::save(Writer& writer) const {
  writer.write(columns_);
  writer.write(nodes_.size());
  for (const TreeNode& node : nodes_) {
    writer.write(node.class_counts);
    writer.write(node.column);
    writer.write(node.threshold);
    writer.write(node.left_child);
    writer.write(node.right_child);
  }
}

std::vector<std::string> DecisionTree::describe(const DisplayNames& names) const {
  std::vector<std::string> lines{
      std::format("A decision tree with {} question{}", nodes_.size() / 2, nodes_.size() == 3 ? "" : "s")};
  describe_node(nodes_, nodes_.front(), "  ", "", names, lines);
  return lines;
}

Estimator make_decision_tree(TreeSettings settings) {
  if (settings.min_leaf_rows == 0) throw UsageError("min_leaf_rows must be at least 1, not 0");
  if (settings.max_depth > depth_limit) {
    throw UsageError("max_depth must be at most {}, not {}", depth_limit, settings.max_depth);
  }
  check_fraction("confidence", settings.confidence);
  return make_one_vs_rest({"the decision tree", FeatureType::vector, [settings](const TrainingSet& training) {
                             const Matrix rows = stack_rows(training.rows);
                             return std::make_shared<const DecisionTree>(
                                 rows.columns(), grow_tree(rows, training.labels, settings));
                           }});
}

FittedClassifier load_tree(Reader& reader) {
  const auto columns = reader.read<std::size_t>();
  std::vector<TreeNode> nodes;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    nodes.push_back({reader.read<Indices>(), reader.read<std::size_t>(), reader.read<float>(),
                     reader.read<std::size_t>(), reader.read<std::size_t>()});
  }
  Reader::expect_at_least("the node count", nodes.size(), 1);
  Reader::expect_at_least("class_count", nodes.front().class_counts.size(), 1);
  Indices depths(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Reader::expect_equal("a node's class count", nodes[i].class_counts.size(),
                         nodes.front().class_counts.size());
    Reader::expect(i == 0 || depths[i] > 0, "node {} has no parent, expected one", i);
    if (nodes[i].is_leaf()) continue;
    for (const std::size_t child : {nodes[i].left_child, nodes[i].right_child}) {
      Reader::expect(child > i && child < nodes.size() && depths[child] == 0,
                     "a child of node {} is {}, expected a later, unused index below {}", i, child,
                     nodes.size());
      depths[child] = depths[i] + 1;
    }
    Reader::expect_below("the split column", nodes[i].column, columns);
    Reader::expect_below("the node depth", depths[i], depth_limit);
  }
  return std::make_shared<const DecisionTree>(columns, std::move(nodes));
}

}  // namespace genrekit::learn
