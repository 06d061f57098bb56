#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "learn/curves.hpp"
#include "report/evaluate/figures.hpp"
#include "report/evaluate/format.hpp"
#include "report/toolkit/plot.hpp"

namespace genrekit::report {
namespace {

using Names = std::vector<std::string>;
using Sample = PlotLegend::Sample;

constexpr double full_width = 1120;
constexpr double margin = 14;
constexpr double left_margin = 56;
constexpr double bottom_margin = 44;

/// The minimum and maximum of the added values, ignoring NaN.
struct Extent {
  double low = learn::undefined;
  double high = learn::undefined;

  void add(double value) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  void add(const Estimate& estimate) {
    for (const double value : {estimate.value, estimate.interval.low, estimate.interval.high}) add(value);
  }
};

Names get_titles(const MethodResultList& results) {
  Names titles;
  for (const evaluate::MethodResult* result : results) titles.push_back(result->title);
  return titles;
}

std::string format_tooltip(const Estimate& estimate) {
  const auto [low, high] = estimate.interval;
  return std::format("{} {:.3f}{}", estimate.heading, estimate.value,
                     std::isnan(low) ? "" : std::format(" ({:.3f} to {:.3f})", low, high));
}

/// A figure with a legend above three panels that share their row labels.
class MultiPanelFigure {
 public:
  static constexpr std::size_t count = 3;

  MultiPanelFigure(const Names& rows, double row_height, const Names& series, std::string_view title)
      : rows_(PlotAxis::from_row_names(rows)),
        legend_(series, Sample::marker, full_width - 2 * margin),
        corner_{measure_label_width(rows) + margin + 7, legend_.height() + margin + 6},
        size_{(full_width - corner_.x) / count - gap, row_height * static_cast<double>(rows.size())},
        svg_({full_width, corner_.y + size_.y + bottom_margin}, title) {
    legend_.draw(svg_, {margin, margin});
  }

  Plot add_panel(std::size_t index, PlotAxis x) {
    return {svg_,
            {corner_.x + (size_.x + gap) * static_cast<double>(index), corner_.y},
            size_,
            std::move(x),
            index == 0 ? rows_ : rows_.without_labels()};
  }

  [[nodiscard]] std::string to_xml() const { return svg_.to_xml(); }

 private:
  static constexpr double gap = 32;

  PlotAxis rows_;
  PlotLegend legend_;
  Point corner_;
  Point size_;
  Svg svg_;
};

/// A figure with a legend above one panel.
class SinglePanelFigure {
 public:
  SinglePanelFigure(double width, const Names& series, std::string_view title, PlotAxis x, PlotAxis y)
      : legend_(series, Sample::line_and_marker, width - 2 * margin),
        svg_({width, top() + height + bottom_margin}, title),
        plot_(svg_, {left_margin, top()}, {width - left_margin - 2 * margin, height}, std::move(x),
              std::move(y)) {
    legend_.draw(svg_, {margin, margin});
  }

  Plot& plot() { return plot_; }
  [[nodiscard]] std::string to_xml() const { return svg_.to_xml(); }

 private:
  static constexpr double height = 270;

  [[nodiscard]] double top() const { return legend_.height() + 2 * margin; }

  PlotLegend legend_;
  Svg svg_;
  Plot plot_;
};

/// Numeric values get a linear scale, or a logarithmic one if they span a factor of 16. Others are
/// categorical.
PlotAxis make_sweep_axis(const evaluate::Evaluation& evaluation) {
  PlotAxis axis{.ticks = {}, .title = evaluation.sweep.key};
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    if (!result.sweep_value ||
        std::ranges::count(axis.ticks, *result.sweep_value, &PlotAxis::Tick::label) > 0)
      continue;
    const std::string& text = *result.sweep_value;
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool is_number = error == std::errc() && end == text.data() + text.size();
    axis.ticks.push_back({is_number ? number : learn::undefined, text});
  }
  if (axis.ticks.empty()) return axis;
  if (std::ranges::all_of(axis.ticks, [](const auto& tick) { return std::isfinite(tick.position); })) {
    std::ranges::sort(axis.ticks, {}, &PlotAxis::Tick::position);
    if (axis.ticks.front().position > 0 && axis.ticks.back().position >= 16 * axis.ticks.front().position) {
      for (auto& tick : axis.ticks) tick.position = std::log(tick.position);
      axis.title += " (logarithmic)";
    }
  } else {
    for (std::size_t i = 0; i < axis.ticks.size(); ++i) axis.ticks[i].position = static_cast<double>(i);
  }
  const double range = axis.ticks.back().position - axis.ticks.front().position;
  const double padding = range > 0 ? range / 12 : 1;
  axis.low = axis.ticks.front().position - padding;
  axis.high = axis.ticks.back().position + padding;
  return axis;
}

}  // namespace

std::string draw_comparison(const evaluate::Evaluation& evaluation) {
  const MethodResultList results = list_methods_and_baselines(evaluation);
  Names series{evaluation.protocol};
  std::vector<std::optional<evaluate::Metrics> evaluate::MethodResult::*> others;
  for (const auto& [member, caption] :
       {std::pair(&evaluate::MethodResult::naive, "naive: random splits"),
        {&evaluate::MethodResult::without_leaks, "without the leaked songs"}}) {
    if (!(results.front()->*member)) continue;
    others.push_back(member);
    series.emplace_back(caption);
  }
  const auto series_count = static_cast<double>(series.size());
  MultiPanelFigure figure(get_titles(results), 14 + 11 * series_count, series, "Scores of the methods");
  for (std::size_t metric = 0; metric < MultiPanelFigure::count; ++metric) {
    struct Entry {
      double y;
      std::size_t series;
      Estimate estimate;
    };
    std::vector<Entry> entries;
    Extent extent{0, 0};
    for (std::size_t row = 0; row < results.size(); ++row) {
      for (std::size_t i = 0; i < series.size(); ++i) {
        const std::optional<evaluate::Metrics> metrics =
            i == 0 ? results[row]->metrics : results[row]->*others[i - 1];
        if (!metrics) continue;
        const bool is_alone = !results[row]->naive && !results[row]->without_leaks;
        const double offset = is_alone ? 0 : 0.7 * ((static_cast<double>(i) + 0.5) / series_count - 0.5);
        entries.push_back(
            {static_cast<double>(row) + offset, i, get_estimates(*metrics, evaluation.labels)[metric]});
        extent.add(entries.back().estimate);
      }
    }
    Plot plot =
        figure.add_panel(metric, PlotAxis::from_range(extent.low, extent.high, entries[0].estimate.heading));
    for (const auto& [y, series_index, estimate] : entries) {
      plot.draw_error_bar({estimate.interval.low, y}, {estimate.interval.high, y}, series_index);
      plot.draw_marker({estimate.value, y}, series_index, format_tooltip(estimate));
    }
  }
  return figure.to_xml();
}

std::string draw_sweep(const evaluate::Evaluation& evaluation, std::size_t estimate) {
  const auto get_estimate = [&](const evaluate::MethodResult& result) {
    return get_estimates(result.metrics, evaluation.labels)[estimate];
  };
  Names methods;
  Extent extent;
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    if (methods.empty() || methods.back() != result.name) methods.push_back(result.name);
    extent.add(get_estimate(result));
  }
  const PlotAxis x = make_sweep_axis(evaluation);
  const std::string heading = get_estimate(evaluation.method_results.front()).heading;
  SinglePanelFigure figure(360, methods, heading + " against " + evaluation.sweep.key, x,
                           PlotAxis::from_range(extent.low, extent.high, heading));
  for (std::size_t series = 0; series < methods.size(); ++series) {
    std::vector<Point> curve;
    for (const evaluate::MethodResult& result : evaluation.method_results) {
      if (result.name != methods[series]) continue;
      const Estimate point = get_estimate(result);
      double position = std::midpoint(x.low, x.high);
      if (result.sweep_value) {
        position = std::ranges::find(x.ticks, *result.sweep_value, &PlotAxis::Tick::label)->position;
        curve.push_back({position, point.value});
      } else {
        curve = {{x.low, point.value}, {x.high, point.value}};
      }
      figure.plot().draw_error_bar({position, point.interval.low}, {position, point.interval.high}, series);
      figure.plot().draw_marker({position, point.value}, series, result.title + ": " + format_tooltip(point));
    }
    std::ranges::sort(curve, {}, &Point::x);
    figure.plot().draw_line(curve, series);
  }
  return figure.to_xml();
}

std::string draw_genre_scores(const evaluate::Evaluation& evaluation, const MethodResultList& results) {
  const learn::Indices sizes = evaluation.labels.count_class_sizes();
  Names rows;
  for (std::size_t label = 0; label < sizes.size(); ++label)
    rows.push_back(std::format("{} ({})", evaluation.genres[label], sizes[label]));
  MultiPanelFigure figure(rows, 20, get_titles(results), "Scores of each genre");
  std::size_t panel = 0;
  for (const auto& [member, heading] : {std::pair(&learn::ClassScores::precision, "precision"),
                                        {&learn::ClassScores::recall, "recall"},
                                        {&learn::ClassScores::f1, "F1"}}) {
    Plot plot = figure.add_panel(panel++, PlotAxis::from_unit_interval(5, heading));
    for (std::size_t series = 0; series < results.size(); ++series) {
      // The series are offset so that equal scores do not overlap.
      const double offset =
          0.6 * ((static_cast<double>(series) + 0.5) / static_cast<double>(results.size()) - 0.5);
      for (std::size_t label = 0; label < rows.size(); ++label) {
        const double value = results[series]->metrics.scores.classes[label].*member;
        plot.draw_marker({value, static_cast<double>(label) + offset}, series, std::format("{:.3f}", value),
                         4);
      }
    }
  }
  return figure.to_xml();
}

std::string draw_roc_curves(const evaluate::Evaluation& evaluation, const MethodResultList& results) {
  constexpr double side = 156;
  constexpr Point panel_spacing{side + 20, side + 30};
  learn::Indices labels = learn::make_index_range(evaluation.genres.size());
  std::erase_if(labels,
                [&](std::size_t label) { return std::isnan(results[0]->metrics.scores.classes[label].auc); });
  const std::size_t lines = std::max<std::size_t>((labels.size() + 5) / 6, 1);
  const std::size_t columns = std::max<std::size_t>((labels.size() + lines - 1) / lines, 2);
  const double width = left_margin + panel_spacing.x * static_cast<double>(columns);
  const PlotLegend legend(get_titles(results), Sample::line_and_marker, width - 2 * margin);
  const double top = legend.height() + margin + 28;
  Svg svg({width, top + panel_spacing.y * static_cast<double>(lines) + margin}, "ROC curves");
  legend.draw(svg, {margin, margin});
  const PlotAxis x = PlotAxis::from_unit_interval(2, "false positive rate");
  const PlotAxis y = PlotAxis::from_unit_interval(2, "true positive rate");
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::size_t line = i / columns;
    const Point corner{left_margin + panel_spacing.x * static_cast<double>(i % columns),
                       top + panel_spacing.y * static_cast<double>(line)};
    Plot plot(svg, corner, {side, side}, i + columns >= labels.size() ? x : x.without_labels(),
              i % columns == 0 ? y : y.without_labels());
    plot.draw_diagonal();
    svg.draw_text({corner.x, corner.y - 6}, truncate_label(evaluation.genres[labels[i]], side + 14),
                  R"(font-weight="bold" font-size="11")");
    for (std::size_t series = 0; series < results.size(); ++series) {
      const evaluate::MethodResult& result = *results[series];
      std::vector<Point> curve;
      for (const auto& point :
           learn::compute_roc_curve(evaluation.labels, result.predictions.probabilities, labels[i]))
        curve.push_back({point.false_positive_rate, point.true_positive_rate});
      plot.draw_line(curve, series);
      const Point caption{corner.x + side - 34,
                          corner.y + side + 7 - 13 * static_cast<double>(results.size() - series)};
      svg.draw_path(make_marker_path(series, {caption.x - 8, caption.y - 4}, 3.5),
                    get_marker_attributes(series));
      svg.draw_text(caption, std::format("{:.2f}", result.metrics.scores.classes[labels[i]].auc));
    }
  }
  return svg.to_xml();
}

std::string draw_reliability_diagram(const evaluate::Evaluation& evaluation,
                                     const MethodResultList& results) {
  SinglePanelFigure figure(460, get_titles(results), "Reliability",
                           PlotAxis::from_unit_interval(5, "probability of the best genre"),
                           PlotAxis::from_unit_interval(5, "share that is right"));
  figure.plot().draw_diagonal();
  for (std::size_t series = 0; series < results.size(); ++series) {
    std::vector<Point> curve;
    for (const learn::ReliabilityBin& bin :
         learn::compute_reliability_bins(evaluation.labels, results[series]->predictions)) {
      curve.push_back({bin.confidence, bin.accuracy});
      const double fraction =
          static_cast<double>(bin.row_count) / static_cast<double>(evaluation.songs.size());
      figure.plot().draw_marker(curve.back(), series, std::format("songs: {}", bin.row_count),
                                2 + 7 * std::sqrt(fraction));
    }
    figure.plot().draw_line(curve, series);
  }
  return figure.to_xml();
}

std::string draw_training_curves(const evaluate::MethodResult& result) {
  Extent epochs{0, 5};
  Extent losses{0, 0};
  Names series_names{"training"};
  for (const auto& curve : result.training_curves) {
    epochs.add(static_cast<double>(curve.size()));
    for (const learn::EpochLoss& loss : curve) {
      for (const float value : {loss.training, loss.validation}) losses.add(value);
      if (series_names.size() == 1 && !std::isnan(loss.validation)) series_names.emplace_back("validation");
    }
  }
  SinglePanelFigure figure(540, series_names, "Training of " + result.title,
                           PlotAxis::from_range(0, epochs.high, "epoch"),
                           PlotAxis::from_range(0, losses.high, "loss"));
  for (const auto& curve : result.training_curves) {
    for (std::size_t series = 0; series < series_names.size() && !curve.empty(); ++series) {
      std::vector<Point> points;
      points.reserve(curve.size());
      for (const learn::EpochLoss& loss : curve)
        points.push_back(
            {static_cast<double>(points.size() + 1), series == 0 ? loss.training : loss.validation});
      figure.plot().draw_line(points, series, R"(opacity="0.8")");
      figure.plot().draw_marker(points.back(), series, std::format("{:.3f}", points.back().y), 3);
    }
  }
  return figure.to_xml();
}

}  // namespace genrekit::report
