#include "midi/segmenter.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "midi/order.hpp"

namespace genrekit::midi {
namespace {

Ticks beats_to_ticks(const Score& score, double beats) {
  return Ticks(std::llround(beats * static_cast<double>(score.resolution.value)));
}

Ticks seconds_to_ticks(const Score& score, Seconds time) {
  const Tempo& tempo = *std::prev(std::ranges::upper_bound(score.tempos, time, {}, &Tempo::elapsed));
  return tempo.start + beats_to_ticks(score, (time - tempo.elapsed).value / tempo.beat.value);
}

template <class Event>
std::span<const Event> find_events_between(const std::vector<Event>& events, Ticks from, Ticks to) {
  return {std::ranges::lower_bound(events, from, {}, &Event::start),
          std::ranges::lower_bound(events, to, {}, &Event::start)};
}

}  // namespace

void Segmenter::advance_to(Ticks time) {
  for (; next_note_ < score_.notes.size() && score_.notes[next_note_].start < time; ++next_note_) {
    const Note& note = score_.notes[next_note_];
    if (note.end() > time && !note.drum) active_notes_[{note.channel, note.pitch}] = note;
  }
  std::erase_if(active_notes_, [&](const auto& entry) { return entry.second.end() <= time; });
  const std::vector<Control>& controls = score_.controls;
  for (; next_control_ < controls.size() && controls[next_control_].start < time; ++next_control_) {
    const Control& control = controls[next_control_];
    active_controls_[{control.channel, control.controller}] = control;
  }
}

Score Segmenter::read_segment(Seconds start, Seconds end) {
  const Ticks from = seconds_to_ticks(score_, start);
  const Ticks to = seconds_to_ticks(score_, end);
  const Ticks origin = from - beats_to_ticks(score_, score_.get_bar_position(from).offset.value);
  advance_to(from);

  Score segment;
  segment.track_count = score_.track_count;
  segment.resolution = score_.resolution;
  segment.add_tempo(Ticks(0), score_.get_tempo_at(from).beat);
  for (const Tempo& tempo : find_events_between(score_.tempos, from, to))
    segment.add_tempo(tempo.start - origin, tempo.beat);
  segment.add_meter(Ticks(0), score_.get_meter_at(from).signature);
  for (const Meter& meter : find_events_between(score_.meters, from, to))
    segment.add_meter(meter.start - origin, meter.signature);

  const auto add_control = [&](Control control) {
    control.start = std::max(control.start, from) - origin;
    segment.controls.push_back(control);
  };
  for (const auto& [key, control] : active_controls_) add_control(control);
  for (const Control& control : find_events_between(score_.controls, from, to)) add_control(control);

  const auto add_note = [&](Note note) {
    note.length = std::min(note.end(), to) - std::max(note.start, from);
    note.start = std::max(note.start, from) - origin;
    segment.notes.push_back(note);
  };
  for (const auto& [key, note] : active_notes_) add_note(note);
  for (const Note& note : find_events_between(score_.notes, from, to)) add_note(note);
  sort_notes(segment.notes);
  return segment;
}

}  // namespace genrekit::midi
