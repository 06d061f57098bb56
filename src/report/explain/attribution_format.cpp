#include <algorithm>
#include <cmath>

#include "report/explain/format.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {
namespace {

double get_bar_value(const explain::Attribution& attribution) {
  return std::isnan(attribution.effect) ? attribution.z_score : attribution.effect;
}

}  // namespace

Table make_attribution_table(const std::vector<explain::Attribution>& attributions,
                             const std::string& heading) {
  Table table{{heading, "how much", std::isnan(attributions.at(0).effect) ? "deviations" : "effect"}};
  for (const explain::Attribution& attribution : attributions)
    table.rows.push_back(
        {attribution.label, attribution.description, Cell::number(get_bar_value(attribution), 2)});
  return table;
}

Json attribution_to_json(const explain::Attribution& attribution) {
  return Json::object({{"words", attribution.label},
                       {"reading", attribution.description},
                       {"effect", attribution.effect},
                       {"deviations", attribution.z_score},
                       {"features", Json::array(attribution.features)}});
}

std::string draw_attributions(const std::vector<explain::Attribution>& attributions,
                              const std::string& title) {
  constexpr double top = 34;
  constexpr double line_height = 22;
  constexpr double bars_width = 100;
  constexpr double number_width = 46;
  double label_width = 265;
  double value_width = 125;
  double max_value = 1e-9;
  double min_value = 0;
  for (const explain::Attribution& attribution : attributions) {
    label_width = std::max(label_width, Svg::estimate_text_width(attribution.label));
    value_width = std::max(value_width, Svg::estimate_text_width(attribution.description));
    max_value = std::max(max_value, get_bar_value(attribution));
    min_value = std::min(min_value, get_bar_value(attribution));
  }
  const double scale = bars_width / (max_value - min_value);
  const double numbers = label_width + value_width + number_width;
  const double zero = numbers + 8 - min_value * scale;
  const double bottom = top + line_height * static_cast<double>(attributions.size());
  Svg svg({numbers + bars_width + 16, bottom + 4}, title);
  svg.draw_text({0, 20}, title, R"(font-size="15" font-weight="bold")");
  double y = top;
  for (const explain::Attribution& attribution : attributions) {
    const double size = get_bar_value(attribution);
    svg.draw_text({0, y + 15}, attribution.label);
    svg.draw_text({label_width + 6, y + 15}, attribution.description, R"(class="faint")");
    svg.draw_text({numbers, y + 15}, std::format("{:+.2f}", size), R"(text-anchor="end")");
    svg.draw_rectangle({zero + std::min(size, 0.0) * scale, y + 4}, {std::abs(size) * scale, 14},
                       std::format(R"(fill="{}")", get_class_color(size > 0 ? 0 : 1)));
    y += line_height;
  }
  svg.draw_line({zero, top}, {zero, bottom});
  return svg.to_xml();
}

}  // namespace genrekit::report
