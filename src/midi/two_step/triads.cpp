#include <algorithm>

#include "core/argmax.hpp"
#include "midi/two_step/features.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t degree_count = 7;
constexpr std::uint8_t chromatic = degree_count;

/// The scale degree, from 0, of each semitone above the tonic.
constexpr std::array<std::uint8_t, 12> major_degrees{0, chromatic, 1, chromatic, 2, 3, chromatic,
                                                     4, chromatic, 5, chromatic, 6};
constexpr std::array<std::uint8_t, 12> minor_degrees{0,         chromatic, 1, 2,         chromatic, 3,
                                                     chromatic, 4,         5, chromatic, 6,         6};

/// One duration per scale degree, then one for chromatic notes.
using DegreeDurations = std::array<Ticks, degree_count + 1>;

void count_best_triad(const DegreeDurations& durations, std::array<float, degree_count>& counts) {
  // The root has a higher weight, so a single note or a bare third is assigned to the triad built on it.
  constexpr std::int64_t root_weight = 4;
  constexpr std::int64_t other_weight = 3;
  std::array<Ticks, degree_count> scores{};
  for (std::size_t root = 0; root < degree_count; ++root) {
    scores[root] =
        durations[root] * root_weight +
        (durations[(root + 2) % degree_count] + durations[(root + 4) % degree_count]) * other_weight;
  }
  if (const std::size_t best = argmax(scores); scores[best] > Ticks(0)) ++counts[best];
}

}  // namespace

std::array<float, 7> count_triads(const Score& score, std::span<const std::uint32_t> selected,
                                  const Key& key) {
  const auto& degrees = key.mode == Mode::major ? major_degrees : minor_degrees;
  const Ticks beat = score.resolution;
  std::array<float, degree_count> counts{};
  DegreeDurations end_times{};
  DegreeDurations durations{};
  Ticks beat_end;
  for (const std::uint32_t index : selected) {
    const Note& note = score.notes[index];
    if (note.start >= beat_end) {
      count_best_triad(durations, counts);
      const Ticks beat_start = beat * (note.start.value / beat.value);
      beat_end = beat_start + beat;
      for (std::size_t degree = 0; degree < end_times.size(); ++degree)
        durations[degree] = Ticks(std::clamp((end_times[degree] - beat_start).value, {}, beat.value));
    }
    // Overlapping notes on one degree are counted once.
    const std::size_t degree = degrees[key.get_degree(note.pitch)];
    const std::int64_t from = std::max(note.start.value, end_times[degree].value);
    durations[degree].value += std::max<std::int64_t>(std::min(note.end().value, beat_end.value) - from, 0);
    end_times[degree].value = std::max(end_times[degree].value, note.end().value);
  }
  count_best_triad(durations, counts);
  return counts;
}

}  // namespace genrekit::midi
