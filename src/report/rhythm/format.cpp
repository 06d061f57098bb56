#include "report/rhythm/format.hpp"

#include <format>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

std::string get_value_name(std::size_t value) { return midi::get_rhythm_values()[value].name(); }

Table make_edge_table(const midi::RhythmNetwork& network) {
  Table table{{"from", "to", "count", "probability"}};
  for (const midi::RhythmLink& edge : network.get_links())
    table.rows.push_back(
        {get_value_name(edge.from), get_value_name(edge.to), edge.count, Cell::percent(edge.probability)});
  return table;
}

Json rows_to_json(const Table& table) {
  return Json::array(table.rows, [&](const Cells& row) {
    Json::Members members;
    for (const std::string& key : table.header) members.emplace_back(key, row[members.size()].to_json());
    return Json::object(members);
  });
}

double compute_mean_degree(const midi::RhythmNetwork& network) {
  const std::size_t nodes = network.get_nodes().size();
  return nodes == 0 ? 0 : static_cast<double>(network.get_links().size()) / static_cast<double>(nodes);
}

/// A table whose first `id_column_count` columns identify a node or edge, and whose other columns are
/// numeric.
struct GraphmlElements {
  std::string_view tag;
  Table table;
  std::size_t id_column_count;

  [[nodiscard]] std::string format_keys() const {
    std::string text;
    for (std::size_t i = id_column_count; i < table.header.size(); ++i) {
      text += std::format("  <key id=\"{0}\" for=\"{1}\" attr.name=\"{0}\" attr.type=\"double\"/>\n",
                          table.header[i], tag);
    }
    return text;
  }

  [[nodiscard]] std::string format_elements() const {
    std::string text;
    for (const Cells& row : table.rows) {
      text += std::format("    <{}", tag);
      for (std::size_t i = 0; i < id_column_count; ++i)
        text += std::format(" {}=\"{}\"", table.header[i], row[i].to_text());
      text += '>';
      for (std::size_t i = id_column_count; i < row.size(); ++i)
        text += std::format("<data key=\"{}\">{}</data>", table.header[i], row[i].to_csv());
      text += std::format("</{}>\n", tag);
    }
    return text;
  }
};

}  // namespace

std::string format_rhythm_heading(const midi::RhythmNetwork& network, std::string_view title) {
  return std::format("{}: {}, {}", title, format_count(network.piece_count(), "piece"),
                     format_count(network.count_transitions(), "transition"));
}

Table make_rhythm_node_table(const midi::RhythmNetwork& network) {
  Table table{{"value", "beats", "in_degree", "out_degree", "in_strength", "out_strength", "clustering"}};
  for (const midi::RhythmNode& node : network.get_nodes()) {
    table.rows.push_back({get_value_name(node.value),
                          Cell::number(midi::get_rhythm_values()[node.value].length().value, 3),
                          node.in_degree, node.out_degree, node.in_strength, node.out_strength,
                          Cell::number(node.clustering, 3)});
  }
  return table;
}

Json::Members make_rhythm_members(const midi::RhythmNetwork& network) {
  return {{"pieces", network.piece_count()},
          {"transitions", network.count_transitions()},
          {"mean_degree", compute_mean_degree(network)},
          {"nodes", rows_to_json(make_rhythm_node_table(network))},
          {"links", rows_to_json(make_edge_table(network))}};
}

std::string format_rhythm(const midi::RhythmNetwork& network, std::string_view title) {
  constexpr std::size_t max_listed_edges = 10;
  Table edges = make_edge_table(network);
  const std::size_t edge_count = edges.rows.size();
  edges.rows.resize(std::min(max_listed_edges, edge_count));
  return std::format("{}, mean degree {:.2f}\n\n{}\nThe strongest {} of {}:\n{}",
                     escape_unprintable(format_rhythm_heading(network, title)), compute_mean_degree(network),
                     format_table(make_rhythm_node_table(network)), edges.rows.size(),
                     format_count(edge_count, "link"), format_table(edges));
}

std::string rhythm_to_dot(const midi::RhythmNetwork& network, std::string_view title) {
  // Graphviz interprets entities and backslash escapes in a label.
  const std::string label = join(split(escape_xml(format_rhythm_heading(network, title)), '\\'), "\\\\");
  std::string text = std::format("digraph rhythm {{\n  layout=neato;\n  label=\"{}\";\n", label);
  for (const midi::RhythmNode& node : network.get_nodes()) {
    constexpr double radius_inches = 5;
    const Point direction = get_node_direction(node.value);
    text += std::format("  {} [pos=\"{:.2f},{:.2f}!\"];\n", get_value_name(node.value),
                        radius_inches * direction.x, -radius_inches * direction.y);
  }
  const std::vector<midi::RhythmLink> edges = network.get_links();
  for (const midi::RhythmLink& edge : edges) {
    text += std::format("  {} -> {} [weight={}, probability={:.6f}, penwidth={:.2f}];\n",
                        get_value_name(edge.from), get_value_name(edge.to), edge.count, edge.probability,
                        compute_edge_width(edge, edges.front()));
  }
  return text + "}\n";
}

std::string rhythm_to_graphml(const midi::RhythmNetwork& network, std::string_view title) {
  GraphmlElements nodes{"node", make_rhythm_node_table(network), 1};
  nodes.table.header.front() = "id";
  GraphmlElements edges{"edge", make_edge_table(network), 2};
  edges.table.header = {"source", "target", "weight", "probability"};
  return std::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
      "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
      "  <desc>{}</desc>\n{}{}  <graph edgedefault=\"directed\">\n{}{}  </graph>\n</graphml>\n",
      escape_xml(format_rhythm_heading(network, title)), nodes.format_keys(), edges.format_keys(),
      nodes.format_elements(), edges.format_elements());
}

}  // namespace genrekit::report
