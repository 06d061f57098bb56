#pragma once

// Axes, markers and legends for figures.

#include <cstdint>
#include <vector>

#include "report/toolkit/svg.hpp"

namespace genrekit::report {

struct PlotAxis {
  struct Tick {
    double position = 0;
    std::string label;
  };

  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
  std::string title;

  /// Extends the range to round numbers. An empty or undefined range is padded.
  static PlotAxis from_range(double low, double high, std::string title);

  /// Divides the range from 0 to 1 into `steps` intervals.
  static PlotAxis from_unit_interval(std::size_t steps, std::string title);

  /// Makes one labeled row for each name, from the top down, with row `i` at coordinate `i`.
  static PlotAxis from_row_names(const std::vector<std::string>& names);

  /// Returns the same grid without labels, for a panel that shares an axis with its neighbor.
  [[nodiscard]] PlotAxis without_labels() const;
};

/// One panel of a figure. Points are in data coordinates, and non-finite ones are skipped. Each `series` has
/// its own color, marker and dash pattern, so that none is identified by color alone.
class Plot {
 public:
  /// Draws the grid in the given rectangle, and the axis labels outside it.
  Plot(Svg& svg, Point corner, Point size, PlotAxis x, PlotAxis y);

  [[nodiscard]] Point to_pixels(Point value) const;

  void draw_line(const std::vector<Point>& values, std::size_t series, std::string_view attributes = {});
  void draw_error_bar(Point from, Point to, std::size_t series);
  void draw_marker(Point value, std::size_t series, std::string_view tooltip, double radius = 4.5);
  void draw_diagonal();

 private:
  Svg& svg_;
  Point corner_;
  Point size_;
  PlotAxis x_;
  PlotAxis y_;
};

/// Returns path commands that begin with "M" and the center. 26 series differ in shape, and 104 with color.
std::string make_marker_path(std::size_t series, Point center, double radius);
std::string get_marker_attributes(std::size_t series);

/// The series names, wrapped to lines of at most `width`.
class PlotLegend {
 public:
  enum class Sample : std::uint8_t { marker, line_and_marker };

  PlotLegend(std::vector<std::string> names, Sample sample, double width);

  [[nodiscard]] double height() const;

  /// Each entry is a group with the attribute data-series.
  void draw(Svg& svg, Point corner) const;

 private:
  [[nodiscard]] double sample_width() const { return sample_ == Sample::marker ? 12 : 30; }

  std::vector<std::string> names_;
  Sample sample_;
  double column_width_;
  std::size_t columns_;
};

/// Makes `text` printable, and truncates it to about `width` with an ellipsis.
std::string truncate_label(std::string_view label, double width);

/// Returns the width of the longest name, limited to the width at which axes and legends truncate labels.
double measure_label_width(const std::vector<std::string>& names);

}  // namespace genrekit::report
