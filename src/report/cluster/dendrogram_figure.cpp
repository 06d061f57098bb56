#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "report/cluster/format.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {
namespace {

using learn::Indices;

constexpr double margin = 20;
constexpr double row_height = 15;
constexpr double tree_left = 105;
constexpr double tree_right = 500;
constexpr double bar_left = tree_right + 6;
constexpr double max_bar_width = 130;
constexpr double min_figure_width = 760;
constexpr std::size_t color_count = 8;

std::size_t choose_row_count(const app::Clustering& clustering, std::size_t max_rows) {
  constexpr std::size_t max_named_songs = 200;
  constexpr std::size_t default_branch_count = 60;
  const std::size_t songs = clustering.songs.size();
  if (max_rows > 0) return std::min(max_rows, songs);
  return songs <= max_named_songs
             ? songs
             : std::clamp(clustering.cluster_count, default_branch_count, max_named_songs);
}

/// Maps colors to genres, or to top-level genres if there are more genres than colors. If there are still too
/// many, the rarest share the last color.
struct Legend {
  std::vector<std::string> names;
  Indices color_of_genre;
};

Legend build_legend(const app::Clustering& clustering) {
  std::vector<std::string> groups = clustering.genres;
  if (groups.size() > color_count) std::ranges::transform(groups, groups.begin(), get_top_level);
  const Indices genre_sizes = clustering.labels.count_class_sizes();
  std::map<std::string, std::size_t> sizes;
  for (std::size_t genre = 0; genre < groups.size(); ++genre) sizes[groups[genre]] += genre_sizes[genre];
  Legend legend;
  for (const auto& entry : sizes) legend.names.push_back(entry.first);
  if (sizes.size() > color_count) {
    std::ranges::stable_sort(legend.names, std::greater(),
                             [&](const std::string& name) { return sizes[name]; });
    legend.names.resize(color_count - 1);
  }
  for (const std::string& group : groups)
    legend.color_of_genre.push_back(std::ranges::find(legend.names, group) - legend.names.begin());
  if (sizes.size() > color_count) legend.names.emplace_back("other genres");
  return legend;
}

std::string format_fill(std::size_t color) { return std::format(R"(fill="{}")", get_class_color(color)); }

/// Returns 1, 2 or 5 times a power of ten that divides `range` into two to five steps.
double compute_tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range)));
  return power * (range > 5 * power ? 2 : range > 2 * power ? 1 : 0.5);
}

class DendrogramFigure {
 public:
  DendrogramFigure(const app::Clustering& clustering, std::size_t rows)
      : clustering_(clustering),
        legend_(build_legend(clustering)),
        row_of_song_(clustering.tree.cut_tree(rows)),
        rows_(rows) {
    for (const std::size_t song : clustering.tree.get_leaf_order()) rows_[row_of_song_[song]].push_back(song);
    for (const Indices& songs : rows_) max_row_size_ = std::max(max_row_size_, songs.size());
    for (const learn::Merge& merge : clustering.tree.merges)
      max_height_ = std::max(max_height_, merge.height);
    if (max_height_ == 0) max_height_ = 1;
  }

  [[nodiscard]] std::string draw() const {
    double width = std::max(min_figure_width, Svg::estimate_text_width(clustering_.description) + 2 * margin);
    for (const Indices& songs : rows_)
      width = std::max(width, get_label_x() + Svg::estimate_text_width(format_row_label(songs)) + margin);
    Svg svg({width, row_to_y(rows_.size()) + margin},
            "Dendrogram of " + format_clustering_heading(clustering_));
    svg.draw_text({margin, 28}, format_clustering_heading(clustering_),
                  R"(font-size="16" font-weight="bold")");
    svg.draw_text({margin, 46}, clustering_.description, R"(class="faint")");
    draw_legend(svg);
    draw_clusters(svg, width);
    draw_axis(svg);
    draw_tree(svg);
    for (std::size_t row = 0; row < rows_.size(); ++row) draw_row(svg, row);
    return svg.to_xml();
  }

 private:
  static constexpr std::size_t legend_columns = 4;

  /// Returns the y coordinate of the top of `row`.
  [[nodiscard]] double row_to_y(std::size_t row) const {
    const std::size_t legend_rows = (legend_.names.size() + legend_columns - 1) / legend_columns;
    return 84 + row_height * static_cast<double>(row + legend_rows);
  }
  [[nodiscard]] double height_to_x(double height) const {
    return std::lerp(tree_right, tree_left, height / max_height_);
  }
  [[nodiscard]] double get_bar_width() const { return max_row_size_ > 1 ? max_bar_width : 10; }
  [[nodiscard]] double get_label_x() const { return bar_left + get_bar_width() + 6; }

  [[nodiscard]] std::string format_row_label(const Indices& songs) const {
    const dataset::Song& middle = clustering_.songs[songs[songs.size() / 2]];
    const std::string name = middle.path.filename();
    if (songs.size() == 1)
      return middle.genres.empty() ? name : std::format("{} ({})", name, join(middle.genres, ", "));
    const Indices counts = clustering_.labels.select_rows(songs).count_class_sizes();
    const auto majority = std::ranges::max_element(counts);
    if (majority == counts.end() || *majority == 0)
      return std::format("{} songs, such as {}", songs.size(), name);
    return std::format("{} songs, {:.0f}% {}", songs.size(),
                       100.0 * static_cast<double>(*majority) / static_cast<double>(songs.size()),
                       clustering_.genres[majority - counts.begin()]);
  }

  void draw_legend(Svg& svg) const {
    constexpr double column_width = (min_figure_width - 2 * margin) / legend_columns;
    for (std::size_t color = 0; color < legend_.names.size(); ++color) {
      const std::size_t line = color / legend_columns;
      const Point corner{margin + column_width * static_cast<double>(color % legend_columns),
                         56 + row_height * static_cast<double>(line)};
      svg.draw_rectangle(corner, {10, 10}, format_fill(color));
      svg.draw_text({corner.x + 14, corner.y + 9}, legend_.names[color]);
    }
  }

  /// Draws the cluster bands and the cut line, unless a row contains several clusters.
  void draw_clusters(Svg& svg, double width) const {
    if (clustering_.cluster_count > rows_.size()) return;
    const auto get_cluster = [&](std::size_t row) { return clustering_.cluster_of_song[rows_[row].front()]; };
    for (std::size_t first = 0, end = 0; first < rows_.size(); first = end) {
      const std::size_t cluster = get_cluster(first);
      while (end < rows_.size() && get_cluster(end) == cluster) ++end;
      if (cluster % 2 == 0)
        svg.draw_rectangle({0, row_to_y(first)}, {width, row_to_y(end) - row_to_y(first)},
                           R"(class="faint" opacity="0.1")");
      svg.draw_text({margin, row_to_y(first) + 11.5}, std::format("cluster {}", cluster + 1),
                    R"(font-weight="bold")");
    }
    const std::vector<learn::Merge>& merges = clustering_.tree.merges;
    const std::size_t merge_count = clustering_.songs.size() - clustering_.cluster_count;
    if (merge_count == 0 || merge_count == merges.size()) return;
    const double x = height_to_x(std::midpoint(merges[merge_count - 1].height, merges[merge_count].height));
    svg.draw_line({x, row_to_y(0)}, {x, row_to_y(rows_.size())}, R"(class="line" stroke-dasharray="2 4")");
  }

  void draw_axis(Svg& svg) const {
    const double step = compute_tick_step(max_height_);
    svg.draw_text({margin, row_to_y(0) - 8}, "distance", R"(class="faint")");
    for (int tick = 0; tick * step <= max_height_; ++tick) {
      const double x = height_to_x(tick * step);
      svg.draw_line({x, row_to_y(0) - 4}, {x, row_to_y(rows_.size())}, R"(class="grid")");
      svg.draw_text({x, row_to_y(0) - 8}, std::format("{:g}", tick * step),
                    R"(class="faint" text-anchor="middle")");
    }
  }

  void draw_tree(Svg& svg) const {
    std::vector<Point> node_positions;
    for (const std::size_t row : row_of_song_)
      node_positions.push_back({tree_right, row_to_y(row) + row_height / 2});
    std::string commands;
    for (const learn::Merge& merge : clustering_.tree.merges) {
      const Point upper = node_positions[merge.left];
      const Point lower = node_positions[merge.right];
      const bool within_row = node_positions.size() < 2 * row_of_song_.size() - rows_.size();
      node_positions.push_back(
          within_row ? upper : Point{height_to_x(merge.height), std::midpoint(upper.y, lower.y)});
      if (within_row) continue;
      commands += std::format("M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}", upper.x, upper.y,
                              node_positions.back().x, lower.y, lower.x);
    }
    svg.draw_path(commands);
  }

  /// The bar length is proportional to the square root of the song count, so that small branches stay
  /// legible.
  void draw_row(Svg& svg, std::size_t row) const {
    const Indices& songs = rows_[row];
    const auto size = static_cast<double>(songs.size());
    const double length = get_bar_width() * std::sqrt(size / static_cast<double>(max_row_size_));
    std::vector<double> fractions(legend_.names.size());
    for (const std::size_t song : songs) {
      const Indices& genres = clustering_.labels.row_classes[song];
      for (const std::size_t genre : genres)
        fractions[legend_.color_of_genre[genre]] += 1 / (size * static_cast<double>(genres.size()));
    }
    Point corner{bar_left, row_to_y(row) + 2.5};
    svg.draw_rectangle(corner, {length, 10}, R"(class="faint" opacity="0.4")");
    for (std::size_t color = 0; color < fractions.size(); ++color) {
      if (fractions[color] > 0)
        svg.draw_rectangle(corner, {length * fractions[color], 10}, format_fill(color));
      corner.x += length * fractions[color];
    }
    svg.draw_text({get_label_x(), row_to_y(row) + 11.5}, format_row_label(songs));
  }

  const app::Clustering& clustering_;
  Legend legend_;
  Indices row_of_song_;
  std::vector<Indices> rows_;
  std::size_t max_row_size_ = 0;
  double max_height_ = 0;
};

}  // namespace

std::string draw_dendrogram(const app::Clustering& clustering, std::size_t max_rows) {
  return DendrogramFigure(clustering, choose_row_count(clustering, max_rows)).draw();
}

}  // namespace genrekit::report
