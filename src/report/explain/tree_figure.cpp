#include <algorithm>
#include <cmath>
#include <format>

#include "core/argmax.hpp"
#include "core/text.hpp"
#include "learn/transforms/inputs.hpp"
#include "report/explain/figures.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {
namespace {

constexpr double margin = 20;
constexpr double heading_height = 72;
constexpr double line_height = 19;
constexpr double level_width = 46;
constexpr double max_bar_width = 160;
constexpr double count_width = 90;

class TreeFigure {
 public:
  TreeFigure(const learn::DecisionTree& tree, const learn::DisplayNames& names)
      : nodes_(tree.nodes()), names_(names), positions_(nodes_.size()) {
    lay_out_subtree(0, margin + 4);
  }

  [[nodiscard]] std::string draw() const {
    const std::string title =
        std::format("A decision tree with {}, from {}", format_count(nodes_.size() / 2, "question"),
                    format_count(nodes_.front().row_count(), "song"));
    Svg svg({bars_left_ + max_bar_width + count_width, bottom_ + margin}, title);
    svg.draw_text({margin, margin + 8}, title, R"(font-size="15" font-weight="bold")");
    svg.draw_text({margin, margin + 28},
                  "Start at the left. A bar is a leaf's training songs; the solid part has its genre.",
                  R"(class="faint")");
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].is_leaf()) continue;
      draw_branch(svg, node, nodes_[node].left_child, "yes");
      draw_branch(svg, node, nodes_[node].right_child, "no");
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) draw_node(svg, node);
    return svg.to_xml();
  }

 private:
  /// In-order layout: each node has its own line between its subtrees, so no edges cross.
  void lay_out_subtree(std::size_t index, double left) {
    const learn::TreeNode& node = nodes_[index];
    if (!node.is_leaf()) lay_out_subtree(node.left_child, left + level_width);
    positions_[index] = {left, bottom_};
    bottom_ += line_height;
    bars_left_ = std::max(bars_left_, left + Svg::estimate_text_width(format_node_label(node)) + 2 * margin);
    if (node.is_leaf()) max_leaf_size_ = std::max(max_leaf_size_, node.row_count());
    if (!node.is_leaf()) lay_out_subtree(node.right_child, left + level_width);
  }

  [[nodiscard]] std::string format_node_label(const learn::TreeNode& node) const {
    if (node.is_leaf()) return learn::get_class_name(names_, node.majority_class());
    return std::format("{} ≤ {:.5g}?", learn::get_column_name(names_, node.column), node.threshold);
  }

  [[nodiscard]] std::string format_class_counts(const learn::TreeNode& node) const {
    std::vector<std::string> parts;
    for (const std::size_t label : argsort_descending(node.class_counts)) {
      if (node.class_counts[label] > 0)
        parts.push_back(std::format("{} {}", node.class_counts[label], learn::get_class_name(names_, label)));
    }
    return join(parts, ", ");
  }

  void draw_branch(Svg& svg, std::size_t parent, std::size_t child, std::string_view label) const {
    const Point from = positions_[parent];
    const Point to = positions_[child];
    const double fraction =
        static_cast<double>(nodes_[child].row_count()) / std::max<std::size_t>(nodes_[0].row_count(), 1);
    svg.draw_path(
        std::format("M{:.1f} {:.1f}V{:.1f}H{:.1f}", from.x, from.y, to.y, to.x),
        std::format(R"(class="line" opacity="0.4" stroke-width="{:.1f}")", 0.5 + 4 * std::sqrt(fraction)));
    svg.draw_text({from.x + 12, to.y - 4}, label, R"(class="faint" font-size="10")");
  }

  void draw_node(Svg& svg, std::size_t index) const {
    const learn::TreeNode& node = nodes_[index];
    const Point position = positions_[index];
    svg.begin_group("", format_class_counts(node));
    svg.draw_text({position.x + 10, position.y + 4}, format_node_label(node),
                  node.is_leaf() ? R"(font-weight="bold")" : "");
    if (node.is_leaf()) {
      const std::size_t label = node.majority_class();
      const std::string fill = std::format(R"(fill="{}")", get_class_color(label));
      const double song_width = max_bar_width / static_cast<double>(max_leaf_size_);
      const Point corner{bars_left_, position.y - 6};
      svg.draw_line({position.x + 20 + Svg::estimate_text_width(format_node_label(node)), position.y},
                    {corner.x - 6, position.y}, R"(class="grid" stroke-dasharray="2 4")");
      svg.draw_circle(position, 5, fill);
      svg.draw_rectangle(corner, {song_width * node.row_count(), 12}, fill + R"( opacity="0.3")");
      svg.draw_rectangle(corner, {song_width * node.class_counts[label], 12}, fill);
      svg.draw_text({corner.x + song_width * node.row_count() + 6, position.y + 4},
                    std::format("{} of {}", node.class_counts[label], node.row_count()), R"(class="faint")");
    } else {
      svg.draw_circle(position, 3.5, R"(class="ink")");
    }
    svg.end_group();
  }

  const std::vector<learn::TreeNode>& nodes_;
  const learn::DisplayNames& names_;
  std::vector<Point> positions_;
  double bottom_ = heading_height + line_height / 2;
  double bars_left_ = 300;  // The minimum keeps the figure as wide as its heading.
  std::size_t max_leaf_size_ = 1;
};

}  // namespace

std::string draw_decision_tree(const learn::DecisionTree& tree, const learn::DisplayNames& names) {
  return TreeFigure(tree, names).draw();
}

}  // namespace genrekit::report
