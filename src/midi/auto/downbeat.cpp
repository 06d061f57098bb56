#include <algorithm>
#include <numeric>

#include "core/argmax.hpp"
#include "midi/auto/analyzed_score.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t min_bar_count = 8;

/// `markers` are the kicks, snares and bass notes.
Ticks estimate_phase_delay(const AnalyzedScore& analyzed, const NoteIndices& markers) {
  constexpr std::size_t width = 10;
  constexpr std::size_t bins = beat.value / width;
  std::array<int, bins> hits{};
  for (const std::size_t index : markers) {
    ++hits[(analyzed.positions[index].phase + width / 2) / width % bins];
  }
  const auto count_nearby = [&](std::size_t bin) {
    return hits[(bin + bins - 1) % bins] + hits[bin] + hits[(bin + 1) % bins];
  };
  std::size_t best = 0;
  for (std::size_t bin = 1; bin < bins; ++bin) {
    if (count_nearby(bin) + hits[bin] > count_nearby(best) + hits[best]) best = bin;
  }
  const bool is_significant = count_nearby(best) > 3 * count_nearby(0) &&
                              5 * count_nearby(best) > std::accumulate(hits.begin(), hits.end(), 0);
  return Ticks(is_significant ? static_cast<std::int64_t>(best * width) : 0);
}

/// In 4/4, low notes are expected on beats 1 and 3, long ones mostly on beat 1, and snares on beats 2 and 4.
Ticks estimate_beat_delay(const AnalyzedScore& analyzed, const NoteIndices& markers, Ticks within_beat) {
  std::array<double, 4> weight{};
  for (const std::size_t index : markers) {
    const Note& note = analyzed.notes[index];
    const Bar& bar = analyzed.bars[analyzed.positions[index].bar];
    const auto offset =
        static_cast<std::size_t>((note.start - bar.start - within_beat + anticipation + beat * 4).value);
    if (bar.length != beat * 4 || offset % beat.value >= sixteenth.value) continue;
    const std::size_t count = offset / beat.value % 4;
    if (note.drum && is_backbeat(get_drum_type(note.pitch))) {
      weight[(count + 1) % 4] += 0.5;
      weight[(count + 3) % 4] += 0.5;
    } else {
      weight[count] += note.drum ? 1 : to_beats(std::min(note.length, beat * 2));
    }
  }
  const auto best = static_cast<std::int64_t>(argmax(weight));
  return weight[best] > 1.8 * weight[0] && weight[best] > analyzed.bar_count() / 2 ? beat * best : Ticks(0);
}

}  // namespace

Ticks estimate_downbeat_delay(const AnalyzedScore& analyzed) {
  // A solo drummer may displace a groove deliberately, and there is no bass to contradict it.
  if (analyzed.bars.size() < min_bar_count || analyzed.pitched_notes.empty()) return Ticks(0);
  std::array<std::array<bool, 128>, 2> is_marker{};  // Indexed by the drum flag, then the pitch.
  for (std::uint8_t key = 0; key < 128; ++key) {
    is_marker[0][key] = key <= highest_bass_pitch;
    is_marker[1][key] = get_drum_type(key) == DrumType::kick || is_backbeat(get_drum_type(key));
  }
  const NoteIndices markers =
      select_notes(analyzed.notes, [&](const Note& note) { return is_marker[note.drum][note.pitch]; });
  const Ticks within_beat = estimate_phase_delay(analyzed, markers);
  return within_beat + estimate_beat_delay(analyzed, markers, within_beat);
}

}  // namespace genrekit::midi
