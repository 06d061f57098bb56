#pragma once

// The raster and axes shared by the spectrogram and the piano roll.

#include <cstdint>
#include <vector>

#include "core/units.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {

inline constexpr double time_axis_left = 56;
inline constexpr double time_axis_width = 1080;

/// An indexed-color raster, drawn as one path for each color. Row 0 is at the bottom; index 0 is transparent.
class Raster {
 public:
  Raster(std::size_t rows, std::size_t columns) : columns_(columns), color_indices_(rows * columns) {}

  /// Fills at least one cell, and clips the range to the raster.
  void paint(std::size_t row, double from, double to, std::size_t color_index);

  /// `colors` starts at color index 1.
  void draw(Svg& svg, Point corner, Point size, const std::vector<std::string>& colors) const;

 private:
  std::size_t columns_;
  std::vector<std::uint8_t> color_indices_;
};

void draw_time_axis(Svg& svg, double y, Seconds duration);
void draw_row_label(Svg& svg, double y, std::string_view label);

}  // namespace genrekit::report
