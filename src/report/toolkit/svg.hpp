#pragma once

// SVG drawing. Each figure is a stand-alone document that follows the viewer's light or dark color scheme.

#include <string>
#include <string_view>

namespace genrekit::report {

/// Escapes user input for element content and quoted attributes in SVG, XML and HTML.
std::string escape_xml(std::string_view text);

/// Returns the color of a class from a colorblind-safe palette. Colors repeat after eight classes, so figures
/// must also label them.
std::string_view get_class_color(std::size_t label);

struct Point {
  double x = 0;
  double y = 0;
};

/// `attributes` is raw SVG such as R"(text-anchor="end")", never user input. The CSS classes `ink`, `faint`
/// (text and fills), `line`, `grid` (strokes) and `paper` (background) follow the color scheme.
class Svg {
 public:
  Svg(Point size, std::string_view title);

  void draw_line(Point from, Point to, std::string_view attributes = R"(class="line")");
  void draw_rectangle(Point corner, Point size, std::string_view attributes);
  void draw_circle(Point center, double radius, std::string_view attributes);
  void draw_path(std::string_view commands, std::string_view attributes = R"(class="line")");

  /// The font size is 12 unless `attributes` overrides it; `start` is on the baseline.
  void draw_text(Point start, std::string_view text, std::string_view attributes = {});

  /// Elements drawn until `end_group` inherit `attributes` and show `tooltip` on hover.
  void begin_group(std::string_view attributes, std::string_view tooltip = {});
  void end_group();

  [[nodiscard]] std::string to_xml() const { return markup_ + "</svg>\n"; }

  /// Estimates the rendered width of `text` at the default font size.
  static double estimate_text_width(std::string_view text);

 private:
  std::string markup_;
};

}  // namespace genrekit::report
