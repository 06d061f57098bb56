#include "midi/onsets.hpp"

#include <algorithm>

namespace genrekit::midi {

std::vector<Onset> find_onsets(std::span<const Note> notes, std::span<const std::uint32_t> selected,
                               Ticks tolerance) {
  if (selected.empty()) return {};
  std::vector<Onset> onsets(selected.size());
  std::size_t last = 0;
  Onset current{
      .start = notes[selected.front()].start, .length = {}, .first_note = selected.front(), .lowest = 0xFF};
  for (const std::uint32_t index : selected) {
    const Note& note = notes[index];
    // Whether a note joins is unpredictable, so a bit mask replaces the branch.
    const std::int64_t join_mask = -static_cast<std::int64_t>(note.start - current.start <= tolerance);
    last += 1 + join_mask;
    current.start = Ticks((current.start.value & join_mask) | (note.start.value & ~join_mask));
    current.length = Ticks(std::max(current.length.value & join_mask, note.length.value));
    current.first_note = (current.first_note & join_mask) | (index & ~join_mask);
    current.size = (current.size & join_mask) + 1;
    current.pitch_classes = (current.pitch_classes & join_mask) | 1U << note.pitch % 12U;
    current.lowest = std::min<std::uint8_t>(current.lowest | ~join_mask, note.pitch);
    current.highest = std::max<std::uint8_t>(current.highest & join_mask, note.pitch);
    current.velocity = std::max<std::uint8_t>(current.velocity & join_mask, note.velocity);
    onsets[last] = current;
  }
  onsets.resize(last + 1);
  return onsets;
}

}  // namespace genrekit::midi
