#include "report/toolkit/svg.hpp"

#include <array>
#include <format>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

constexpr std::string_view style =
    ".figure{--ink:#1c1e21;--faint:#656b73;--grid:#d5d8dc;--paper:#fff}"
    "@media(prefers-color-scheme:dark){.figure{--ink:#e8eaed;--faint:#a0a6ad;--grid:#3c4046;--paper:#17191c}}"
    // Literal colors come first, as a fallback for editors that do not support CSS variables.
    ".figure{fill:#1c1e21;fill:var(--ink)}.ink{fill:#1c1e21;fill:var(--ink)}"
    ".faint{fill:#656b73;fill:var(--faint)}.paper{fill:#fff;fill:var(--paper)}"
    ".line{fill:none;stroke:#1c1e21;stroke:var(--ink)}.grid{fill:none;stroke:#d5d8dc;stroke:var(--grid)}";

}  // namespace

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char character : escape_unprintable(text)) {
    if (std::string_view("<>&\"'").find(character) == std::string_view::npos) {
      result += character;
    } else {
      result += std::format("&#{};", static_cast<int>(character));
    }
  }
  return result;
}

std::string_view get_class_color(std::size_t label) {
  // The Okabe-Ito palette, with gray instead of black so that it is visible on a dark background.
  constexpr std::array<std::string_view, 8> palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                    "#56b4e9", "#d55e00", "#8c8c8c", "#d9cb1f"};
  return palette[label % palette.size()];
}

Svg::Svg(Point size, std::string_view title)
    : markup_(std::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" class="figure" role="img" width="{0:.0f}" )"
          R"(height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="12">)"
          "\n<title>{2}</title>\n<style>{3}</style>\n",
          size.x, size.y, escape_xml(title), style)) {
  draw_rectangle({}, size, R"(class="paper")");
}

void Svg::draw_line(Point from, Point to, std::string_view attributes) {
  draw_path(std::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y), attributes);
}

void Svg::draw_rectangle(Point corner, Point size, std::string_view attributes) {
  markup_ += std::format("<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" {}/>\n",
                         corner.x, corner.y, size.x, size.y, attributes);
}

void Svg::draw_circle(Point center, double radius, std::string_view attributes) {
  markup_ += std::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" {}/>\n", center.x, center.y,
                         radius, attributes);
}

void Svg::draw_path(std::string_view commands, std::string_view attributes) {
  markup_ += std::format("<path d=\"{}\" {}/>\n", commands, attributes);
}

void Svg::draw_text(Point start, std::string_view text, std::string_view attributes) {
  markup_ += std::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", start.x, start.y, attributes,
                         escape_xml(text));
}

void Svg::begin_group(std::string_view attributes, std::string_view tooltip) {
  markup_ += std::format("<g {}>\n", attributes);
  if (!tooltip.empty()) markup_ += std::format("<title>{}</title>\n", escape_xml(tooltip));
}

void Svg::end_group() { markup_ += "</g>\n"; }

double Svg::estimate_text_width(std::string_view text) {
  return 7.0 * static_cast<double>(get_display_width(escape_unprintable(text)));
}

}  // namespace genrekit::report
