#pragma once

#include <algorithm>

#include "midi/auto/analyzed_score.hpp"

namespace genrekit::midi {

/// Divides each bar into `PerBar` equal spans, indexed across the piece, and calls `visit(span, note, ticks)`
/// with the duration of each pitched note within each span.
template <std::size_t PerBar, class Visit>
void visit_spans(const AnalyzedScore& analyzed, Visit visit) {
  constexpr std::size_t max_bar_span = 5;  // Maximum number of bars that one note covers.
  for (const std::size_t index : analyzed.pitched_notes) {
    const Note& note = analyzed.notes[index];
    Ticks from = note.start;
    const std::size_t first = analyzed.positions[index].bar;
    const std::size_t last = std::min(first + max_bar_span, analyzed.bars.size());
    for (std::size_t span = PerBar * first; span < PerBar * last && from < note.end(); ++span) {
      const Bar& bar = analyzed.bars[span / PerBar];
      if (span / PerBar > first && bar.start >= note.end()) break;
      const auto completed_spans = static_cast<std::int64_t>(span % PerBar + 1);
      const Ticks edge = bar.start + Ticks(bar.length.value * completed_spans / std::int64_t{PerBar});
      const Ticks until = std::clamp(edge, from, note.end());
      visit(span, note, static_cast<float>((until - from).value));
      from = until;
    }
  }
}

}  // namespace genrekit::midi
