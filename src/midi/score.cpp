#include "midi/score.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>

#include "core/hash.hpp"

namespace genrekit::midi {
namespace {

template <class Change>
const Change& find_active_change(const std::vector<Change>& changes, Ticks time) {
  assert(time >= Ticks(0));
  return *std::prev(std::ranges::upper_bound(changes, time, {}, &Change::start));
}

}  // namespace

void Score::add_tempo(Ticks start, Seconds beat_duration) {
  assert(start >= tempos.back().start);
  const Tempo tempo{start, to_seconds(start), beat_duration};
  if (tempos.back().start == start) tempos.pop_back();
  if (tempos.empty() || tempos.back().beat != beat_duration) tempos.push_back(tempo);
}

void Score::add_meter(Ticks start, TimeSignature signature) {
  assert(start >= meters.back().start);
  if (meters.back().start == start) {
    meters.back().signature = signature;
    return;
  }
  const BarPosition bar_position = get_bar_position(start);
  const bool on_bar_line = bar_position.offset == Beats(0);
  if (on_bar_line && meters.back().signature == signature) return;
  meters.push_back({start, on_bar_line ? bar_position.bar : bar_position.bar + 1, signature});
}

const Tempo& Score::get_tempo_at(Ticks time) const { return find_active_change(tempos, time); }

const Meter& Score::get_meter_at(Ticks time) const { return find_active_change(meters, time); }

Seconds Score::to_seconds(Ticks time) const {
  const Tempo& tempo = get_tempo_at(time);
  return tempo.elapsed + tempo.beat * to_beats(time - tempo.start).value;
}

BarPosition Score::get_bar_position(Ticks time) const {
  const Meter& meter = get_meter_at(time);
  const double elapsed_beats = to_beats(time - meter.start).value;
  const double bar = meter.signature.bar_length().value;
  const double full_bars = std::floor(elapsed_beats / bar);
  return {meter.first_bar + static_cast<std::int64_t>(full_bars), Beats(elapsed_beats - full_bars * bar)};
}

Seconds Score::compute_duration() const {
  Ticks end;
  for (const Note& note : notes) end = std::max(end, note.end());
  return to_seconds(end);
}

std::uint64_t compute_content_hash(const Score& score) {
  static_assert(std::has_unique_object_representations_v<Note> &&
                std::has_unique_object_representations_v<Control> &&
                std::has_unique_object_representations_v<Meter> && sizeof(Tempo) == 3 * sizeof(double));
  const std::array<std::int64_t, 3> header{score.format, static_cast<std::int64_t>(score.track_count),
                                           score.resolution.value};
  std::uint64_t hash = hash_values<std::int64_t>(header);
  hash = hash_values<Note>(score.notes, hash);
  hash = hash_values<Control>(score.controls, hash);
  hash = hash_values<Tempo>(score.tempos, hash);
  hash = hash_values<Meter>(score.meters, hash);
  for (const std::string& repair : score.repairs) hash = hash_bytes(repair, hash);
  return hash;
}

std::uint64_t compute_canonical_hash(const Score& score) {
  constexpr std::int64_t steps_per_quarter = 24;
  const std::int64_t resolution = score.resolution.value;
  std::uint64_t sum = 0;  // A sum does not depend on the order of the notes.
  for (const Note& note : score.notes) {
    const std::int64_t step = (2 * steps_per_quarter * note.start.value + resolution) / (2 * resolution);
    sum += hash_values<std::int64_t>(
        std::array<std::int64_t, 2>{step, note.drum ? -1 - note.pitch : note.pitch});
  }
  return sum;
}

}  // namespace genrekit::midi
