#include "report/toolkit/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

constexpr double max_label_width = 310;
constexpr double legend_line_height = 18;
constexpr std::size_t shape_count = 13;

using Polygon = std::vector<Point>;

/// Returns vertices clockwise from `phase` (in turns, 0 is up), cycling through `radii`.
Polygon make_polygon(std::size_t vertex_count, double phase, const std::vector<double>& radii) {
  Polygon polygon;
  for (std::size_t i = 0; i < vertex_count; ++i) {
    const double angle =
        2 * std::numbers::pi * (phase + static_cast<double>(i) / static_cast<double>(vertex_count));
    const double radius = radii[i % radii.size()];
    polygon.push_back({radius * std::sin(angle), -radius * std::cos(angle)});
  }
  return polygon;
}

/// Returns a polygon of radius about 1. The first shape is a circle, and has no vertices.
const Polygon& get_marker_polygon(std::size_t series) {
  static const std::array<Polygon, shape_count> polygons{
      Polygon(),
      make_polygon(4, 0.125, {1.2}),
      make_polygon(3, 0, {1.3}),
      make_polygon(4, 0, {1.3}),
      make_polygon(3, 0.5, {1.3}),
      make_polygon(12, -1.0 / 24, {1.35, 1.35, 0.5}),
      make_polygon(10, 0, {1.5, 0.6}),
      make_polygon(12, 1.0 / 12, {1.35, 1.35, 0.5}),
      make_polygon(3, 0.25, {1.3}),
      Polygon{{-1, -1.1}, {1, -1.1}, {0.1, 0}, {1, 1.1}, {-1, 1.1}, {-0.1, 0}},
      Polygon{{-1.4, -0.5}, {1.4, -0.5}, {1.4, 0.5}, {-1.4, 0.5}},
      make_polygon(3, 0.75, {1.3}),
      Polygon{{-0.5, -1.4}, {0.5, -1.4}, {0.5, 1.4}, {-0.5, 1.4}}};
  return polygons[series % shape_count];
}

std::string get_line_attributes(std::size_t series) {
  constexpr std::array<std::string_view, 6> dashes{"none", "6 3", "2 2", "8 2 2 2", "12 3", "3 5"};
  return std::format(R"(fill="none" stroke="{}" stroke-width="1.8" stroke-dasharray="{}")",
                     get_class_color(series), dashes[series % dashes.size()]);
}

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

}  // namespace

PlotAxis PlotAxis::from_range(double low, double high, std::string title) {
  if (!std::isfinite(low) || !std::isfinite(high)) low = high = 0;
  if (high - low < 1e-6) {
    low -= 0.05;
    high += 0.05;
  }
  double step = std::pow(10, std::floor(std::log10((high - low) / 5)));
  for (const double factor : {2.0, 2.5, 2.0}) {
    if ((high - low) / step > 5.5) step *= factor;
  }
  constexpr double rounding = 1e-6;
  const auto first = std::lround(std::floor(low / step + rounding));
  const auto last = std::lround(std::ceil(high / step - rounding));
  PlotAxis axis{first * step, last * step, {}, std::move(title)};
  for (auto i = first; i <= last; ++i) axis.ticks.push_back({i * step, std::format("{:g}", i * step)});
  return axis;
}

PlotAxis PlotAxis::from_unit_interval(std::size_t steps, std::string title) {
  PlotAxis axis{0, 1, {}, std::move(title)};
  for (std::size_t i = 0; i <= steps; ++i) {
    const double position = static_cast<double>(i) / static_cast<double>(steps);
    axis.ticks.push_back({position, std::format("{:g}", position)});
  }
  return axis;
}

PlotAxis PlotAxis::from_row_names(const std::vector<std::string>& names) {
  PlotAxis axis{static_cast<double>(names.size()) - 0.5, -0.5, {}, ""};
  for (const std::string& name : names)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), truncate_label(name, max_label_width)});
  return axis;
}

PlotAxis PlotAxis::without_labels() const {
  PlotAxis axis{low, high, ticks, ""};
  for (Tick& tick : axis.ticks) tick.label.clear();
  return axis;
}

Plot::Plot(Svg& svg, Point corner, Point size, PlotAxis x, PlotAxis y)
    : svg_(svg), corner_(corner), size_(size), x_(std::move(x)), y_(std::move(y)) {
  const Point end{corner.x + size.x, corner.y + size.y};
  double next_free_x = 0;
  for (const auto& [position, label] : x_.ticks) {
    const double pixel_x = to_pixels({position, 0}).x;
    const double half_width = Svg::estimate_text_width(label) / 2;
    if (pixel_x - half_width < next_free_x) continue;
    next_free_x = pixel_x + half_width + 4;
    svg.draw_line({pixel_x, corner.y}, {pixel_x, end.y}, R"(class="grid" opacity="0.6")");
    if (!label.empty()) svg.draw_text({pixel_x, end.y + 15}, label, R"(text-anchor="middle")");
  }
  for (const auto& [position, label] : y_.ticks) {
    const double pixel_y = to_pixels({0, position}).y;
    svg.draw_line({corner.x, pixel_y}, {end.x, pixel_y}, R"(class="grid" opacity="0.6")");
    if (!label.empty()) svg.draw_text({corner.x - 7, pixel_y + 4}, label, R"(text-anchor="end")");
  }
  svg.draw_rectangle(corner, size, R"(class="grid")");
  constexpr std::string_view title = R"(class="faint" text-anchor="middle")";
  if (!x_.title.empty()) svg.draw_text({corner.x + size.x / 2, end.y + 33}, x_.title, title);
  if (!y_.title.empty()) {
    svg.draw_text({-corner.y - size.y / 2, corner.x - 40}, y_.title,
                  std::format(R"x({} transform="rotate(-90)")x", title));
  }
}

Point Plot::to_pixels(Point value) const {
  return {corner_.x + size_.x * (value.x - x_.low) / (x_.high - x_.low),
          corner_.y + size_.y * (y_.high - value.y) / (y_.high - y_.low)};
}

void Plot::draw_line(const std::vector<Point>& values, std::size_t series, std::string_view attributes) {
  std::string commands;
  Point last;
  for (const Point& value : values) {
    const Point point = to_pixels(value);
    // Subpixel steps are skipped, because they would only enlarge the file.
    const bool is_visible = std::hypot(point.x - last.x, point.y - last.y) > 0.7 || &value == &values.back();
    if (!is_finite(point) || !is_visible) continue;
    commands += std::format("{}{:.1f} {:.1f}", commands.empty() ? 'M' : 'L', point.x, point.y);
    last = point;
  }
  if (!commands.empty())
    svg_.draw_path(commands, std::format("{} {}", get_line_attributes(series), attributes));
}

void Plot::draw_error_bar(Point from, Point to, std::size_t series) {
  if (!is_finite(from) || !is_finite(to)) return;
  svg_.draw_line(to_pixels(from), to_pixels(to),
                 std::format(R"(stroke="{}" stroke-width="1.6")", get_class_color(series)));
}

void Plot::draw_marker(Point value, std::size_t series, std::string_view tooltip, double radius) {
  if (!is_finite(value)) return;
  svg_.begin_group("", tooltip);
  svg_.draw_path(make_marker_path(series, to_pixels(value), radius), get_marker_attributes(series));
  svg_.end_group();
}

void Plot::draw_diagonal() {
  svg_.draw_line(to_pixels({x_.low, y_.low}), to_pixels({x_.high, y_.high}), R"(class="line" opacity="0.3")");
}

std::string make_marker_path(std::size_t series, Point center, double radius) {
  std::string commands = std::format("M{:.1f} {:.1f}", center.x, center.y);
  const Polygon& polygon = get_marker_polygon(series);
  if (polygon.empty()) {
    return commands +
           std::format("m-{0:g} 0a{0:g} {0:g} 0 0 1 {1:g} 0a{0:g} {0:g} 0 0 1 -{1:g} 0z", radius, 2 * radius);
  }
  Point previous;
  for (const Point& corner : polygon) {
    // Coordinates are rounded before subtraction, so that rounding errors do not accumulate.
    const Point next{std::round(10 * radius * corner.x) / 10, std::round(10 * radius * corner.y) / 10};
    commands += std::format("{}{:.1f} {:.1f}", &corner == polygon.data() ? 'm' : ' ', next.x - previous.x,
                            next.y - previous.y);
    previous = next;
  }
  return commands + 'z';
}

std::string get_marker_attributes(std::size_t series) {
  const bool is_hollow = series / shape_count % 2 == 1;
  return is_hollow ? std::format(R"(fill="none" stroke="{}" stroke-width="1.4")", get_class_color(series))
                   : std::format(R"(fill="{}")", get_class_color(series));
}

PlotLegend::PlotLegend(std::vector<std::string> names, Sample sample, double width)
    : names_(std::move(names)),
      sample_(sample),
      column_width_(sample_width() + 22 + measure_label_width(names_)),
      columns_(std::max<std::size_t>(1, static_cast<std::size_t>(width / column_width_))) {}

double PlotLegend::height() const {
  const std::size_t lines = (names_.size() + columns_ - 1) / columns_;
  return legend_line_height * static_cast<double>(lines);
}

void PlotLegend::draw(Svg& svg, Point corner) const {
  for (std::size_t series = 0; series < names_.size(); ++series) {
    const std::size_t line = series / columns_;
    const Point left{corner.x + column_width_ * static_cast<double>(series % columns_),
                     corner.y + legend_line_height * (static_cast<double>(line) + 0.5)};
    svg.begin_group(std::format(R"(data-series="{}")", series), names_[series]);
    if (sample_ != Sample::marker)
      svg.draw_line(left, {left.x + sample_width(), left.y}, get_line_attributes(series));
    svg.draw_path(make_marker_path(series, {left.x + sample_width() / 2, left.y}, 4.5),
                  get_marker_attributes(series));
    svg.draw_text({left.x + sample_width() + 6, left.y + 4}, truncate_label(names_[series], max_label_width));
    svg.end_group();
  }
}

std::string truncate_label(std::string_view label, double width) {
  std::string text = escape_unprintable(label);
  if (Svg::estimate_text_width(text) <= width) return text;
  // The suffix is kept, because that is where sub-genres and sweep values differ.
  constexpr std::size_t max_bytes = 400;
  std::string_view end = text;
  if (const std::size_t last_level = end.rfind(" > "); last_level != std::string_view::npos)
    end.remove_prefix(last_level);
  while (end.size() > max_bytes || !is_utf8(end) ||
         (!end.empty() && Svg::estimate_text_width(end) + 7 > width))
    end.remove_prefix(1);
  return "…" + std::string(end);
}

double measure_label_width(const std::vector<std::string>& names) {
  double max_width = 0;
  for (const std::string& name : names) max_width = std::max(max_width, Svg::estimate_text_width(name));
  return std::min(max_width, max_label_width);
}

}  // namespace genrekit::report
