#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "core/text.hpp"
#include "report/rhythm/format.hpp"

namespace genrekit::report {
namespace {

constexpr Point size{860, 790};
constexpr Point center{430, 405};
constexpr double ring_radius = 255;
constexpr double node_radius = 25;
constexpr double max_edge_width = 9;

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
Point normalize(Point a) { return a * (1 / std::hypot(a.x, a.y)); }
Point get_perpendicular(Point a) { return {-a.y, a.x}; }
std::string format_point(Point a) { return std::format("{:.1f} {:.1f}", a.x, a.y); }

Point get_node_position(std::size_t value) { return center + get_node_direction(value) * ring_radius; }

std::string format_value_label(std::size_t value) {
  return join(split(midi::get_rhythm_values()[value].name(), '_'), " ");
}

/// Draws a note symbol about 30 units high, centered on the origin.
void draw_note(Svg& svg, const midi::RhythmValue& value) {
  const bool has_stem = value.halvings >= 1;
  const Point head = has_stem ? Point{-2, 10} : Point{0, 2};
  const auto make_ellipse = [&](double radius_x, double radius_y, double tilt) {
    const double angle = tilt * std::numbers::pi / 180;
    const Point tip = Point{std::cos(angle), std::sin(angle)} * radius_x;
    const std::string arc = std::format("A{} {} {} 0 0 ", radius_x, radius_y, tilt);
    return std::format("M{0}{1}{2}{1}{0}Z", format_point(head - tip), arc, format_point(head + tip));
  };
  std::string outline = has_stem ? make_ellipse(5.6, 3.9, -20) : make_ellipse(7.5, 4.8, 0);
  if (value.halvings <= 1) outline += has_stem ? make_ellipse(4.6, 1.9, -30) : make_ellipse(4, 2.6, 55);
  svg.draw_path(outline, R"(class="ink" fill-rule="evenodd")");
  if (value.halvings < 0) svg.draw_path("M-8 -4v12M-11 -4v12M8 -4v12M11 -4v12");
  if (has_stem) svg.draw_rectangle({2.2, -16}, {1.3, 25}, R"(class="ink")");
  for (int flag = 0; flag < value.halvings - 2; ++flag)
    svg.draw_path(std::format("M3.4 {}c1 5 9 6 6 14c1 -6 -3 -8 -6 -10z", 5 * flag - 16), R"(class="ink")");
  if (value.form == midi::RhythmValue::Form::dotted)
    svg.draw_circle(head + Point{has_stem ? 11.0 : 12.0, 1}, 1.8, R"(class="ink")");
  if (value.form == midi::RhythmValue::Form::triplet)
    svg.draw_text(has_stem ? Point{-10, -4} : Point{-3, -8}, "3", R"(font-size="12" font-style="italic")");
}

/// Draws a cubic Bezier curve that ends in an arrowhead.
void draw_arrow(Svg& svg, std::array<Point, 4> curve, double width) {
  const Point back = normalize(curve[2] - curve[3]);
  const Point base = curve[3] + back * (6 + 1.2 * width);
  const Point wing = get_perpendicular(back) * (2.5 + 0.8 * width);
  svg.draw_path(std::format("M{}C{} {} {}", format_point(curve[0]), format_point(curve[1]),
                            format_point(curve[2]), format_point(base)),
                std::format(R"(fill="none" stroke="currentColor" stroke-width="{:.1f}")", width));
  svg.draw_path(
      std::format("M{}L{}L{}Z", format_point(curve[3]), format_point(base + wing), format_point(base - wing)),
      R"(fill="currentColor")");
}

std::array<Point, 4> make_loop_curve(std::size_t value) {
  const Point node = get_node_position(value);
  const Point outward = get_node_direction(value);
  const Point left = normalize(outward + get_perpendicular(outward) * 0.6);
  const Point right = normalize(outward - get_perpendicular(outward) * 0.6);
  return {node + left * node_radius, node + left * 80, node + right * 80, node + right * node_radius};
}

/// The curve bends to one side, so that it does not overlap the reverse edge.
std::array<Point, 4> make_edge_curve(const midi::RhythmLink& edge) {
  const Point from = get_node_position(edge.from);
  const Point to = get_node_position(edge.to);
  const Point middle = (from + to) * 0.5;
  const Point bend = middle + (center - middle) * 0.3 + get_perpendicular(normalize(to - from)) * 22;
  const Point start = from + normalize(bend - from) * node_radius;
  const Point end = to + normalize(bend - to) * node_radius;
  return {start, start + (bend - start) * 0.67, end + (bend - end) * 0.67, end};
}

void draw_edges(Svg& svg, const std::vector<midi::RhythmLink>& edges) {
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    const double width = compute_edge_width(*edge, edges.front());
    svg.begin_group(std::format(R"(color="{}" opacity="{:.2f}")", get_class_color(0),
                                std::min(0.9, 0.35 * width * width)),
                    std::format("{} to {}: {}, {:.1f}% of what follows", format_value_label(edge->from),
                                format_value_label(edge->to), format_count(edge->count, "time"),
                                100 * edge->probability));
    draw_arrow(svg, edge->from == edge->to ? make_loop_curve(edge->from) : make_edge_curve(*edge), width);
    svg.end_group();
  }
}

void draw_node(Svg& svg, std::size_t value, double fraction) {
  const Point outward = get_node_direction(value);
  svg.begin_group(std::format(R"svg(transform="translate({})")svg", format_point(get_node_position(value))),
                  format_value_label(value));
  svg.draw_circle({}, node_radius, R"(class="paper")");
  svg.begin_group(fraction > 0 ? "" : R"(opacity="0.25")");
  svg.draw_circle({}, node_radius, R"(class="line")");
  draw_note(svg, midi::get_rhythm_values()[value]);
  svg.end_group();
  if (fraction > 0) {
    const std::string amount = fraction < 0.001 ? "<0.1%" : std::format("{:.1f}%", 100 * fraction);
    svg.draw_text(Point{outward.x * 98, outward.y * 80 + 4}, amount, R"(text-anchor="middle" class="faint")");
  }
  svg.end_group();
}

}  // namespace

Point get_node_direction(std::size_t value) {
  const double angle = 2 * std::numbers::pi * static_cast<double>(value) / midi::rhythm_value_count;
  return {std::sin(angle), -std::cos(angle)};
}

double compute_edge_width(const midi::RhythmLink& edge, const midi::RhythmLink& heaviest) {
  return 0.5 +
         max_edge_width * std::sqrt(static_cast<double>(edge.count) / static_cast<double>(heaviest.count));
}

std::string draw_rhythm_network(const midi::RhythmNetwork& network, std::string_view title) {
  const std::string heading = format_rhythm_heading(network, title);
  Svg svg(size, "Rhythm network of " + heading);
  svg.draw_text({20, 30}, heading, R"(font-size="16" font-weight="bold")");
  svg.draw_text(
      {20, size.y - 16},
      "An arrow leads to the next note value, and is thicker the more often it is taken. Figures are shares "
      "of the transitions.",
      R"(class="faint")");
  draw_edges(svg, network.get_links());
  std::array<double, midi::rhythm_value_count> fractions{};
  for (const midi::RhythmNode& node : network.get_nodes()) {
    fractions[node.value] = static_cast<double>(node.in_strength + node.out_strength) /
                            static_cast<double>(2 * network.count_transitions());
  }
  for (std::size_t value = 0; value < fractions.size(); ++value) draw_node(svg, value, fractions[value]);
  return svg.to_xml();
}

}  // namespace genrekit::report
