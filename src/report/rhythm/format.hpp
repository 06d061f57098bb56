#pragma once

#include "midi/rhythm/network.hpp"
#include "report/toolkit/svg.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Returns text such as "blues: 40 pieces, 31000 transitions".
std::string format_rhythm_heading(const midi::RhythmNetwork& network, std::string_view title);

/// Returns one row of graph metrics for each node.
Table make_rhythm_node_table(const midi::RhythmNetwork& network);

/// Returns the JSON members for the totals, the nodes and the edges.
Json::Members make_rhythm_members(const midi::RhythmNetwork& network);

/// Formats the nodes and the heaviest edges for a terminal.
std::string format_rhythm(const midi::RhythmNetwork& network, std::string_view title);

/// Returns a Graphviz graph whose node positions match `draw_rhythm_network`.
std::string rhythm_to_dot(const midi::RhythmNetwork& network, std::string_view title);

std::string rhythm_to_graphml(const midi::RhythmNetwork& network, std::string_view title);

/// Each note value has a fixed position, so that networks are easy to compare. The note symbols are paths and
/// need no font.
std::string draw_rhythm_network(const midi::RhythmNetwork& network, std::string_view title);

/// Returns the position of a note value on the unit circle, clockwise from the top, with y pointing down.
Point get_node_direction(std::size_t value);

double compute_edge_width(const midi::RhythmLink& edge, const midi::RhythmLink& heaviest);

}  // namespace genrekit::report
