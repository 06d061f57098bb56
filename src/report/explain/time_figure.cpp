#include "report/explain/time_figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
namespace genrekit::report {

void Raster::paint(std::size_t row, double from, double to, std::size_t color_index) {
  if (row >= color_indices_.size() / columns_ || from < 0 || from >= static_cast<double>(columns_)) return;
  const auto first = static_cast<std::size_t>(from);
  const auto end = static_cast<std::size_t>(std::clamp<double>(to, first + 1, columns_));
  std::fill_n(&color_indices_[row * columns_ + first], end - first, static_cast<std::uint8_t>(color_index));
}

void Raster::draw(Svg& svg, Point corner, Point size, const std::vector<std::string>& colors) const {
  const std::size_t rows = color_indices_.size() / columns_;
  std::vector<std::string> paths(colors.size() + 1);
  for (std::size_t cell = 0, end = 1; cell < color_indices_.size(); cell = end++) {
    while (end % columns_ != 0 && color_indices_[end] == color_indices_[cell]) ++end;
    if (color_indices_[cell] > 0)
      paths[color_indices_[cell]] +=
          std::format("M{} {}h{}", cell % columns_, rows - cell / columns_, end - cell);
  }
  svg.begin_group(std::format(
      R"svg(shape-rendering="crispEdges" transform="translate({} {}) scale({:.5f} {:.5f}) translate(0 -0.5)")svg",
      corner.x, corner.y, size.x / static_cast<double>(columns_), size.y / static_cast<double>(rows)));
  for (std::size_t color_index = 1; color_index < paths.size(); ++color_index) {
    if (!paths[color_index].empty())
      svg.draw_path(paths[color_index], std::format(R"(fill="none" stroke="{}")", colors[color_index - 1]));
  }
  svg.end_group();
}

void draw_time_axis(Svg& svg, double y, Seconds duration) {
  double step = 1;
  for (std::size_t i = 0; duration.value / step > 12; ++i)
    step *= std::array{2.0, 2.5, 2.0, 3.0}[i < 4 ? i : 0];
  for (int tick = 0; tick * step < duration.value; ++tick) {
    const double x = time_axis_left + time_axis_width * tick * step / duration.value;
    svg.draw_line({x, y}, {x, y + 4});
    svg.draw_text({x, y + 17},
                  std::format("{:.0f}:{:02.0f}", std::floor(tick * step / 60), std::fmod(tick * step, 60)),
                  R"(class="faint" text-anchor="middle")");
  }
}

void draw_row_label(Svg& svg, double y, std::string_view label) {
  svg.draw_text({time_axis_left - 6, y + 4}, label, R"(class="faint" text-anchor="end")");
}

}  // namespace genrekit::report
