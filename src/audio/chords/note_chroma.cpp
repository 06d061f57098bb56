#include <array>
#include <cmath>

#include "audio/chords/chroma.hpp"
#include "audio/chords/notes.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr Seconds hop(chord_framing.hop / pitch_sample_rate.value);
constexpr Seconds min_note_duration(0.25);  // Joins consecutive staccato chords.
constexpr int max_hours = 12;
constexpr float chroma_norm = 4;  // The norm for cleanly recorded chords.

struct NoteEvent {
  std::size_t frame;
  std::size_t note;
  int velocity;
};

/// Returns the dictionary index of `pitch`, transposed by octaves into the dictionary's range.
std::size_t get_note_index(std::size_t pitch) {
  while (pitch < lowest_note) pitch += 12;
  while (pitch >= lowest_note + note_count) pitch -= 12;
  return pitch - lowest_note;
}

std::size_t time_to_frame(Seconds time) {
  return static_cast<std::size_t>(std::ceil(time.value / hop.value));
}

}  // namespace

Chromagram compute_note_chroma(std::span<const TimedNote> notes) {
  if (notes.empty()) throw NoPrediction(Status::not_applicable, "has no pitched notes");
  Chromagram result{.frames = {Matrix(0, chroma_columns), hop}, .length = hop};
  std::vector<NoteEvent> events;
  for (const TimedNote& note : notes) {
    if (note.end > Seconds(max_hours * 3600))
      throw Error("has a note that ends at {:.0f} s, after the limit of {} hours", note.end.value, max_hours);
    result.length = std::max(result.length, note.end);
    events.push_back({time_to_frame(note.start), get_note_index(note.pitch), note.velocity});
    events.push_back({time_to_frame(std::max(note.end, note.start + min_note_duration)),
                      get_note_index(note.pitch), -note.velocity});
  }
  std::ranges::sort(events, {}, &NoteEvent::frame);

  std::array<std::int64_t, note_count> velocities{};
  Matrix activations(1, note_count);
  Matrix chroma(1, chroma_columns);
  auto event = events.begin();
  for (std::size_t frame = 0; frame < time_to_frame(result.length); ++frame) {
    if (event != events.end() && event->frame == frame) {
      for (; event != events.end() && event->frame == frame; ++event) {
        velocities[event->note] += event->velocity;
      }
      // The powers of notes in unison are summed.
      std::ranges::transform(velocities, activations.values().begin(),
                             [](auto sum) { return std::sqrt(sum); });
      chroma = fold_notes_to_chroma(activations.view());
      const float scale = chroma_norm / std::sqrt(dot(chroma.values(), chroma.values()) + 1e-9F);
      for (float& value : chroma.values()) value *= scale;
    }
    result.frames.values.append_row(chroma.values());
    result.levels.push_back(std::ranges::max(chroma.values()));
  }
  return result;
}

}  // namespace genrekit::audio
