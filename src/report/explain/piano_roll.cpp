#include <algorithm>
#include <cmath>
#include <map>

#include "core/argmax.hpp"
#include "explain/feature_labels.hpp"
#include "midi/general_midi.hpp"
#include "report/explain/figures.hpp"
#include "report/explain/time_figure.hpp"

namespace genrekit::report {
namespace {

/// A piano roll: one raster for pitched notes, one for drums, and a color legend.
class PianoRoll {
 public:
  explicit PianoRoll(const midi::Score& score)
      : score_(score), duration_(std::max(score.compute_duration(), Seconds(1))) {
    for (const midi::Note& note : score.notes) {
      if (note.drum) {
        drum_rows_[note.pitch] = 0;
      } else {
        min_pitch_ = std::min<int>(min_pitch_, note.pitch);
        max_pitch_ = std::max<int>(max_pitch_, note.pitch);
      }
    }
    std::size_t row = 0;
    for (auto& [key, row_index] : drum_rows_) row_index = row++;
    pitched_ = Raster(max_pitch_ - min_pitch_ + 1, columns);
    drums_ = Raster(std::max<std::size_t>(row, 1), columns);
  }

  /// Adds a legend entry, and returns its color index.
  std::size_t add_color(const std::string& label, std::string_view color) {
    legend_.push_back(label);
    colors_.emplace_back(color);
    return colors_.size();
  }

  void paint(const midi::Note& note, std::size_t color_index) {
    const double from = time_to_column(note.start);
    if (!note.drum)
      return pitched_.paint(note.pitch - min_pitch_, from, time_to_column(note.end()) - 1, color_index);
    if (drum_rows_.contains(note.pitch)) drums_.paint(drum_rows_[note.pitch], from, from + 2, color_index);
  }

  [[nodiscard]] std::string draw() const {
    constexpr double top = 34;
    const double row_height = std::min(6.0, 260.0 / (max_pitch_ - min_pitch_ + 1));
    const double pitched_bottom = top + row_height * (max_pitch_ - min_pitch_ + 1);
    const double drum_height = std::min(80.0, 6.0 * static_cast<double>(drum_rows_.size()));
    const double bottom = pitched_bottom + (drum_rows_.empty() ? 4 : drum_height + 16);
    Svg svg({time_axis_left + time_axis_width + 20, bottom + 24}, "Piano roll");
    double x = time_axis_left;
    for (std::size_t i = 0; i < legend_.size(); x += Svg::estimate_text_width(legend_[i++]) + 26) {
      svg.draw_rectangle({x, 8}, {10, 10}, std::format(R"(fill="{}")", colors_[i]));
      svg.draw_text({x + 14, 17}, legend_[i]);
    }
    for (int pitch = (min_pitch_ + 11) / 12 * 12; pitch <= max_pitch_; pitch += 12) {
      const double y = pitched_bottom - row_height * (pitch - min_pitch_ + 0.5);
      svg.draw_line({time_axis_left, y}, {time_axis_left + time_axis_width, y}, R"(class="grid")");
      draw_row_label(svg, y, midi::format_pitch_name(pitch));
    }
    pitched_.draw(svg, {time_axis_left, top}, {time_axis_width, pitched_bottom - top}, colors_);
    if (!drum_rows_.empty()) {
      draw_row_label(svg, pitched_bottom + 12 + drum_height / 2, "drums");
      drums_.draw(svg, {time_axis_left, pitched_bottom + 12}, {time_axis_width, drum_height}, colors_);
    }
    draw_time_axis(svg, bottom, duration_);
    return svg.to_xml();
  }

 private:
  static constexpr std::size_t columns = 1080;

  [[nodiscard]] double time_to_column(Ticks time) const {
    return columns * score_.to_seconds(time).value / duration_.value;
  }

  const midi::Score& score_;
  Seconds duration_;
  int min_pitch_ = 60;
  int max_pitch_ = 60;
  std::map<int, std::size_t> drum_rows_;
  Raster pitched_{1, 1};
  Raster drums_{1, 1};
  std::vector<std::string> legend_;
  std::vector<std::string> colors_;
};

constexpr std::size_t gray = 6;  // Palette index; the lower indices are for named instruments.

void paint_instruments(PianoRoll& roll, const midi::Score& score) {
  std::vector<double> counts(midi::program_names.size());
  for (const midi::Note& note : score.notes) counts[note.program] += note.drum ? 0 : 1;
  const learn::Indices programs_by_count = argsort_descending(counts);
  learn::Indices color_indices(counts.size());
  for (std::size_t rank = 0; rank < gray && counts[programs_by_count[rank]] > 0; ++rank)
    color_indices[programs_by_count[rank]] = roll.add_color(
        explain::replace_underscores(midi::program_names[programs_by_count[rank]]), get_class_color(rank));
  std::size_t other = 0;
  for (const midi::Note& note : score.notes) {
    const bool named = !note.drum && color_indices[note.program] > 0;
    if (!named && other == 0)
      other = roll.add_color(counts[programs_by_count[gray]] > 0 ? "others" : "drums", get_class_color(gray));
    roll.paint(note, named ? color_indices[note.program] : other);
  }
}

void paint_pattern(PianoRoll& roll, const midi::Score& score, const midi::patterns::LocatedPattern& pattern,
                   std::size_t color_index) {
  const bool drum = pattern.key.sound == midi::patterns::SoundType::drums;
  const auto ticks = [&](double beats) {
    return Ticks(std::llround(beats * static_cast<double>(score.resolution.value)));
  };
  constexpr double tolerance = 1.0 / 24;  // In beats: half the default quantization grid.
  for (const midi::patterns::Occurrence& occurrence : pattern.occurrences) {
    for (const auto [offset, pitch] : pattern.notes) {
      const double beat = (occurrence.origin + offset).value;
      auto note = std::ranges::lower_bound(score.notes, ticks(beat - tolerance), {}, &midi::Note::start);
      for (; note != score.notes.end() && note->start <= ticks(beat + tolerance); ++note) {
        if (note->drum == drum && note->pitch == pitch + occurrence.transposition)
          roll.paint(*note, color_index);
      }
    }
  }
}

}  // namespace

std::string draw_piano_roll(const midi::Score& score, const std::vector<explain::Attribution>& attributions) {
  PianoRoll roll(score);
  if (attributions.empty() || attributions.front().patterns.empty()) {
    paint_instruments(roll, score);
    return roll.draw();
  }
  const std::size_t positive_color = roll.add_color("in a pattern for", get_class_color(0));
  const std::size_t negative_color = roll.add_color("in a pattern against", get_class_color(1));
  const std::size_t other = roll.add_color("other notes", "#8c8c8c55");
  for (const midi::Note& note : score.notes) roll.paint(note, other);
  for (auto attribution = attributions.rbegin(); attribution != attributions.rend(); ++attribution) {
    for (const auto& pattern : attribution->patterns)
      paint_pattern(roll, score, pattern, attribution->effect > 0 ? positive_color : negative_color);
  }
  return roll.draw();
}

}  // namespace genrekit::report
