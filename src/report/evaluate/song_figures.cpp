#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "report/evaluate/figures.hpp"
#include "report/toolkit/plot.hpp"

namespace genrekit::report {
namespace {

constexpr double map_margin = 14;

PlotAxis make_projection_axis(const Matrix& points, std::size_t column, const std::string& title) {
  const Matrix columns = transpose_matrix(points.view());
  const auto [low, high] = std::ranges::minmax(columns.row(column));
  PlotAxis axis = PlotAxis::from_range(low, high, title);
  if (high > low) {
    axis.low = low - (high - low) / 25;
    axis.high = high + (high - low) / 25;
    std::erase_if(axis.ticks,
                  [&](const auto& tick) { return tick.position < axis.low || tick.position > axis.high; });
  }
  return axis;
}

}  // namespace

std::string draw_confusion_matrix(const evaluate::MethodResult& result,
                                  const std::vector<std::string>& genres, std::size_t number) {
  const learn::Scores& scores = result.metrics.scores;
  const std::string heading = "best answer of " + result.title;
  std::vector<std::string> predicted_labels = genres;
  if (scores.coverage < 1) predicted_labels.emplace_back("no answer");
  const double cell = genres.size() <= 6 ? 46 : genres.size() <= 12 ? 34 : 27;
  const double label_width = measure_label_width(predicted_labels);
  const Point corner{label_width + 2 * map_margin + 14, 0.72 * label_width + 2 * map_margin + 20};
  const auto get_cell_corner = [&](std::size_t row, std::size_t column) {
    return Point{corner.x + cell * static_cast<double>(column), corner.y + cell * static_cast<double>(row)};
  };
  const Point end = get_cell_corner(genres.size(), predicted_labels.size());
  const double middle = std::max(std::midpoint(corner.x, end.x), Svg::estimate_text_width(heading) / 2);
  Svg svg({std::max(end.x + 0.72 * label_width, middle + Svg::estimate_text_width(heading) / 2),
           end.y + map_margin},
          "Confusion matrix");
  svg.draw_text({middle, 18}, heading, R"(class="faint" text-anchor="middle")");
  svg.draw_text({-std::midpoint(corner.y, end.y), 18}, "true genre",
                R"x(class="faint" text-anchor="middle" transform="rotate(-90)")x");
  for (std::size_t column = 0; column < predicted_labels.size(); ++column) {
    const Point top = get_cell_corner(0, column);
    svg.draw_line(top, {top.x, end.y}, R"(class="grid" opacity="0.5")");
    svg.draw_text(
        {}, truncate_label(predicted_labels[column], label_width),
        std::format(R"x(transform="translate({:.1f} {:.1f}) rotate(-45)")x", top.x + cell / 2, top.y - 6));
  }
  for (std::size_t row = 0; row < genres.size(); ++row) {
    const Point left = get_cell_corner(row, 0);
    svg.draw_line(left, {end.x, left.y}, R"(class="grid" opacity="0.5")");
    svg.draw_text({left.x - 7, left.y + cell / 2 + 4}, truncate_label(genres[row], label_width),
                  R"(text-anchor="end")");
    const learn::Indices& counts = scores.confusion[row];
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (std::size_t column = 0; column < predicted_labels.size(); ++column) {
      if (counts[column] == 0) continue;
      const double fraction = static_cast<double>(counts[column]) / total;
      const Point cell_corner = get_cell_corner(row, column);
      svg.begin_group(std::format(R"(data-cell="{} {} {}")", number, row, column),
                      std::format("{} as {}: {} ({:.0f}%)", genres[row], predicted_labels[column],
                                  format_count(counts[column], "song"), 100 * fraction));
      // The opacity is limited so that the count stays readable in both color schemes.
      svg.draw_rectangle(cell_corner, {cell, cell},
                         std::format(R"(fill="{}" opacity="{:.2f}")", get_class_color(row == column ? 0 : 5),
                                     0.06 + 0.64 * std::sqrt(fraction)));
      svg.draw_text(
          {cell_corner.x + cell / 2, cell_corner.y + cell / 2 + 4}, std::to_string(counts[column]),
          counts[column] < 1000 ? R"(text-anchor="middle")" : R"(text-anchor="middle" font-size="9")");
      svg.end_group();
    }
  }
  svg.draw_rectangle(corner, {end.x - corner.x, end.y - corner.y}, R"(class="grid")");
  return svg.to_xml();
}

std::string draw_song_projection(const evaluate::SongMap& projection, const learn::Labels& labels,
                                 const std::vector<std::string>& genres) {
  const bool is_dense = genres.size() > 12 || projection.songs.size() > 2000;
  const double width = is_dense ? 1120 : 550;
  const double height = is_dense ? 640 : 440;
  const double radius = projection.songs.size() > 2000 ? 2.6 : is_dense ? 4.4 : 3.4;
  const PlotLegend legend(genres, PlotLegend::Sample::marker, width - 2 * map_margin);
  Svg svg({width, height + legend.height() + 4 * map_margin + 10},
          std::format("Songs by {} and {}", projection.x_label, projection.y_label));
  const Plot plot(svg, {56, map_margin}, {width - 56 - map_margin, height},
                  make_projection_axis(projection.points, 0, projection.x_label),
                  make_projection_axis(projection.points, 1, projection.y_label));
  legend.draw(svg, {map_margin, height + 4 * map_margin});

  std::vector<std::string> commands(genres.size());
  std::vector<std::vector<std::string>> members(genres.size());
  for (std::size_t i = 0; i < projection.songs.size(); ++i) {
    const learn::Indices& song_labels = labels.row_classes[projection.songs[i]];
    Point center = plot.to_pixels({projection.points(i, 0), projection.points(i, 1)});
    center.x -= radius * static_cast<double>(song_labels.size() - 1);
    for (const std::size_t label : song_labels) {
      commands[label] += make_marker_path(label, center, radius);
      members[label].push_back(std::to_string(projection.songs[i]));
      center.x += 2 * radius;
    }
  }
  // The largest genres are drawn first, so that they do not hide the others.
  learn::Indices order = learn::make_index_range(genres.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t label) { return members[label].size(); });
  for (const std::size_t label : order) {
    if (members[label].empty()) continue;
    svg.draw_path(commands[label],
                  std::format(R"({} opacity="0.85" data-series="{}" data-songs="{}")",
                              get_marker_attributes(label), label, join(members[label], " ")));
  }
  return svg.to_xml();
}

}  // namespace genrekit::report
