#pragma once

// Groups simultaneous notes into onsets, from which drum rhythms, melodies and bass lines are derived.

#include <span>
#include <vector>

#include "midi/score.hpp"

namespace genrekit::midi {

struct Onset {
  Ticks start;
  Ticks length;                     ///< Length of the longest note.
  std::uint32_t first_note = 0;     ///< Index into the notes.
  std::uint32_t size = 0;           ///< Number of notes.
  std::uint16_t pitch_classes = 0;  ///< Bit 0 is C.
  std::uint8_t lowest = 0;
  std::uint8_t highest = 0;   ///< The sequence of these pitches is the melody.
  std::uint8_t velocity = 0;  ///< Velocity of the loudest note.
};

/// Ascending indices into a list of notes.
using NoteIndices = std::vector<std::uint32_t>;

/// Returns the indices of the notes that satisfy `predicate`. It is branchless, because drum and pitched
/// notes alternate unpredictably.
template <class Predicate>
NoteIndices select_notes(std::span<const Note> notes, Predicate predicate) {
  NoteIndices indices(notes.size());
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < notes.size(); ++index) {
    indices[count] = index;
    count += static_cast<std::size_t>(predicate(notes[index]));
  }
  indices.resize(count);
  return indices;
}

inline NoteIndices select_drum_notes(std::span<const Note> notes) {
  return select_notes(notes, [](const Note& note) { return note.drum; });
}

inline NoteIndices select_pitched_notes(std::span<const Note> notes) {
  return select_notes(notes, [](const Note& note) { return !note.drum; });
}

/// Groups the `selected` notes, which are sorted by start. A note joins an onset that began at most
/// `tolerance` earlier.
std::vector<Onset> find_onsets(std::span<const Note> notes, std::span<const std::uint32_t> selected,
                               Ticks tolerance);

}  // namespace genrekit::midi
