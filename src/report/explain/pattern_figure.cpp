#include <algorithm>
#include <cmath>
#include <map>

#include "explain/feature_labels.hpp"
#include "report/explain/figures.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {

std::string draw_pattern(const midi::patterns::LocatedPattern& pattern) {
  constexpr Point size{260, 96};
  const bool drums = pattern.key.sound == midi::patterns::SoundType::drums;
  std::map<int, double> rows;
  for (const auto& note : pattern.notes) rows[note.pitch] = note.pitch;
  for (double row = 0; auto& [pitch, row_index] : rows)
    row_index = drums ? row++ : pitch - rows.begin()->first;
  const double row_count = rows.rbegin()->second + 1;
  const double row_height = std::min(drums ? 18.0 : 10.0, (size.y - 12) / row_count);
  const double start = drums ? 104 : 30;
  const double beats = std::floor(pattern.notes.back().offset.value) + 1;
  const double beat_width = (size.x - start - 6) / beats;
  const auto pitch_to_y = [&](int pitch) {
    return size.y / 2 - row_height * (rows[pitch] - (row_count - 1) / 2);
  };
  Svg svg(size, explain::describe_pattern(pattern));
  const double step = beats <= 4 ? 0.25 : std::ceil(beats / 16);
  for (int line = 0; line * step <= beats; ++line) {
    const double x = start + line * step * beat_width;
    svg.draw_line({x, 2}, {x, size.y - 2},
                  step < 1 && line % 4 != 0 ? R"(class="grid" opacity="0.4")" : R"(class="grid")");
  }
  double last_label_y = size.y * 2;
  for (const auto& [pitch, row_index] : rows) {
    if (last_label_y - pitch_to_y(pitch) < 9) continue;
    last_label_y = pitch_to_y(pitch);
    svg.draw_text({start - 4, last_label_y + 3},
                  explain::replace_underscores(midi::patterns::format_note_names(
                      {0, {pattern.key.sound, {}}, {{Beats(), pitch}}, {}})),
                  R"(class="faint" text-anchor="end" font-size="10")");
  }
  const double note_width = std::clamp(beat_width / 6 - 1, 3.0, 14.0);
  const double note_height = std::max(row_height - (drums ? 4 : 0), 3.0);
  for (const auto [offset, pitch] : pattern.notes) {
    svg.draw_rectangle({start + offset.value * beat_width, pitch_to_y(pitch) - note_height / 2},
                       {note_width, note_height},
                       std::format(R"(fill="{}" rx="2")", get_class_color(drums ? 2 : 0)));
  }
  return svg.to_xml();
}

}  // namespace genrekit::report
