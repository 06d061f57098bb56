#include "midi/patterns/parts.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "midi/score.hpp"

namespace genrekit::midi::patterns {
namespace {

void check_limits(const Score& score, Ticks grid) {
  if (score.notes.size() > max_search_notes) {
    throw Error("has {} notes, more than the pattern search limit of {}", score.notes.size(),
                max_search_notes);
  }
  const std::int64_t max_quarters = Point::max_time / grid.value;
  if (!score.notes.empty() &&
      score.to_beats(score.notes.back().start).value > static_cast<double>(max_quarters)) {
    throw Error("has a note at quarter {:.0f}, after the pattern search limit of {}",
                score.to_beats(score.notes.back().start).value, max_quarters);
  }
}

Part make_part(const Score& score, const NoteIndices& selected, Ticks grid) {
  std::vector<std::uint64_t> entries;  // The point code in the high bits, the note index in the low bits.
  entries.reserve(selected.size());
  for (const std::uint32_t index : selected) {
    const Note& note = score.notes[index];
    const auto time = static_cast<std::int32_t>(quantize_time(score.to_beats(note.start), grid).value);
    entries.push_back(static_cast<std::uint64_t>(Point::at(time, note.pitch).code) << 32U | index);
  }
  std::ranges::sort(entries);
  Points points;
  NoteIndices notes;
  for (const std::uint64_t entry : entries) {
    const Point point{static_cast<std::int32_t>(entry >> 32U)};
    if (!points.empty() && points.back() == point) continue;
    points.push_back(point);
    notes.push_back(static_cast<std::uint32_t>(entry));
  }
  const SoundType sound = score.notes[selected.front()].drum ? SoundType::drums : SoundType::pitched;
  return {{std::move(points), sound, grid}, std::move(notes)};
}

}  // namespace

std::vector<Part> split_into_parts(const Score& score, const PartSettings& settings) {
  check_limits(score, settings.grid);
  std::vector<Part> parts;
  for (const SoundType sound : settings.sounds) {
    const bool is_separate = sound == SoundType::pitched && settings.tracks == TrackMode::separate;
    std::map<std::size_t, NoteIndices> notes_by_voice;
    for (const std::uint32_t index :
         (sound == SoundType::drums ? select_drum_notes : select_pitched_notes)(score.notes)) {
      const Note& note = score.notes[index];
      notes_by_voice[is_separate ? note.track * channel_count + note.channel : 0].push_back(index);
    }
    for (const auto& [voice, selected] : notes_by_voice)
      parts.push_back(make_part(score, selected, settings.grid));
  }
  return parts;
}

}  // namespace genrekit::midi::patterns
