#include <algorithm>

#include "report/explain/figures.hpp"
#include "report/explain/time_figure.hpp"

namespace genrekit::report {

std::string draw_spectrogram(const audio::SpectrogramOverview& overview) {
  // Luminance increases along the ramp, so it is legible without color vision and on either background.
  const std::vector<std::string> ramp{"#0b0924", "#20114b", "#3b0f70", "#57157e", "#721f81",
                                      "#8c2981", "#a8327d", "#c43c75", "#de4968", "#f1605d",
                                      "#fa7f5e", "#fe9f6d", "#febf84", "#fcfdbf"};
  constexpr double dynamic_range_db = 70;
  constexpr double height = 260;
  const Matrix& levels = overview.levels.values;
  const float peak_level = std::ranges::max(levels.values());
  Raster raster(levels.columns(), levels.rows());
  for (std::size_t time = 0; time < levels.rows(); ++time) {
    for (std::size_t band = 0; band < levels.columns(); ++band) {
      const double fraction =
          std::clamp(1 + (levels(time, band) - peak_level) / dynamic_range_db, 0.0, 0.999);
      raster.paint(band, time, time, 1 + static_cast<std::size_t>(fraction * ramp.size()));
    }
  }
  Svg svg({time_axis_left + time_axis_width + 20, height + 32}, "Spectrogram");
  raster.draw(svg, {time_axis_left, 8}, {time_axis_width, height}, ramp);
  for (const int hertz : {250, 500, 1000, 2000, 4000, 8000}) {
    const auto band = std::ranges::lower_bound(overview.center_frequencies, Hertz(hertz)) -
                      overview.center_frequencies.begin();
    draw_row_label(svg, 8 + height * (1 - static_cast<double>(band) / levels.columns()),
                   hertz < 1000 ? std::format("{} Hz", hertz) : std::format("{} kHz", hertz / 1000));
  }
  draw_time_axis(svg, height + 8, overview.levels.hop * static_cast<double>(levels.rows()));
  return svg.to_xml();
}

}  // namespace genrekit::report
