#include "midi/auto/analyzed_score.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "midi/score.hpp"

namespace genrekit::midi {
namespace {

constexpr Ticks max_note_length = beat * 16;
constexpr Ticks onset_tolerance{beat.value / 12};

Bar make_bar(const Score& score, const Note& source, Ticks time, Ticks delay) {
  const Meter& meter = score.get_meter_at(source.start);
  Ticks length = quantize_time(meter.signature.bar_length(), beat);
  while (length < beat * 3) length += length;
  const Ticks origin =
      quantize_time(score.to_beats(meter.start), beat) + Ticks(delay.value % length.value) - length;
  const Ticks start = origin + length * ((time + anticipation - origin).value / length.value);
  return {start, length, score.get_tempo_at(source.start).beat, meter.signature};
}

/// Assigns notes to bars, with the bar lines shifted `delay` later than in the score.
void assign_positions(AnalyzedScore& analyzed, Ticks delay) {
  const Score& score = analyzed.score;
  analyzed.bars.clear();
  analyzed.positions.resize(analyzed.notes.size());
  auto next_meter = score.meters.begin();
  for (std::size_t index = 0; index < analyzed.notes.size(); ++index) {
    Note& note = analyzed.notes[index];
    const Note& source = score.notes[index];
    note.start = quantize_time(score.to_beats(source.start), beat);
    note.length = std::clamp(quantize_time(score.to_beats(source.length), beat), Ticks(1), max_note_length);

    bool meter_changed = false;
    for (; next_meter != score.meters.end() && next_meter->start <= source.start; ++next_meter)
      meter_changed = true;
    if (meter_changed ||
        note.start + anticipation >= analyzed.bars.back().start + analyzed.bars.back().length) {
      const Bar bar = make_bar(score, source, note.start, delay);
      if (!analyzed.bars.empty() && analyzed.bars.back().start >= bar.start) {
        analyzed.bars.back() = bar;  // An anticipated note had opened this bar in the previous meter.
      } else {
        analyzed.bars.push_back(bar);
      }
    }
    const Ticks offset = note.start - analyzed.bars.back().start;
    NotePosition& position = analyzed.positions[index];
    position.bar = static_cast<std::uint32_t>(analyzed.bars.size() - 1);
    position.phase = static_cast<std::uint32_t>((offset + beat).value) % beat.value;
    position.slot = static_cast<std::uint32_t>((offset + anticipation).value) / sixteenth.value % slot_count;
  }
}

void assign_parts(AnalyzedScore& analyzed) {
  constexpr std::size_t sounds = 2 * 128;  // Programs and drum kits.
  std::array<std::vector<int>, channel_count> part_by_sound;
  for (std::size_t index = 0; index < analyzed.notes.size(); ++index) {
    const Note& note = analyzed.notes[index];
    std::vector<int>& on_channel = part_by_sound[note.channel];
    if (on_channel.empty()) on_channel.assign(sounds, -1);
    int& part_index = on_channel[2 * note.program + static_cast<int>(note.drum)];
    if (part_index < 0) {
      part_index = static_cast<int>(analyzed.parts.size());
      analyzed.parts.push_back({.program = note.program,
                                .drum = note.drum,
                                .family = get_instrument_family(note.program),
                                .onsets = {}});
    }
    analyzed.positions[index].part = static_cast<std::uint16_t>(part_index);
    ++analyzed.parts[part_index].note_count;
  }
}

void fill_parts(AnalyzedScore& analyzed) {
  std::vector<NoteIndices> members(analyzed.parts.size());
  for (std::size_t part_index = 0; part_index < members.size(); ++part_index)
    members[part_index].reserve(analyzed.parts[part_index].note_count);
  for (const std::uint32_t index : analyzed.pitched_notes)
    members[analyzed.positions[index].part].push_back(index);

  for (std::size_t part_index = 0; part_index < members.size(); ++part_index) {
    Part& part = analyzed.parts[part_index];
    std::size_t pitch_sum = 0;
    std::size_t next_bar = 0;
    for (const std::uint32_t index : members[part_index]) {
      pitch_sum += analyzed.notes[index].pitch;
      part.bar_count += static_cast<std::size_t>(analyzed.positions[index].bar >= next_bar);
      next_bar = analyzed.positions[index].bar + 1;
    }
    part.mean_pitch = static_cast<double>(pitch_sum) / static_cast<double>(part.note_count);
    part.onsets = find_onsets(analyzed.notes, members[part_index], onset_tolerance);
  }
}

double evaluate_lorentzian(double value, double center, double width) {
  const double distance = (value - center) / width;
  return 1 / (1 + distance * distance);
}

/// A melody is monophonic, in the vocal range, loud, frequently present, and mostly stepwise.
double score_melody(const Part& part) {
  double steps = 0;
  double velocities = 0;
  int previous = part.onsets.front().highest;
  for (const Onset& onset : part.onsets) {
    const int distance = std::abs(onset.highest - previous);
    steps += distance == 1 || distance == 2 ? 1 : 0;
    velocities += onset.velocity;
    previous = onset.highest;
  }
  const auto onsets = static_cast<double>(part.onsets.size());
  const double monophony = onsets / static_cast<double>(part.note_count);
  const double extent = std::sqrt(std::min(onsets, 4.0 * static_cast<double>(part.bar_count)));
  return extent * monophony * (0.1 + steps / onsets) * velocities / onsets *
         evaluate_lorentzian(part.mean_pitch, 70, 12) * (is_bass(part.family) ? 0.1 : 1);
}

double score_bass(const Part& part) {
  return static_cast<double>(part.bar_count) * evaluate_lorentzian(std::max(part.mean_pitch, 38.0), 38, 8) *
         (is_bass(part.family) ? 4 : 1);
}

double score_chords(const Part& part) {
  const auto is_chord = [](const Onset& onset) { return onset.size > 1; };
  return static_cast<double>(part.bar_count) *
         (1 + static_cast<double>(std::ranges::count_if(part.onsets, is_chord)));
}

Line select_best_line(const std::vector<Part>& parts, double (*score_part)(const Part&)) {
  Line line;
  double best = -1;
  for (const Part& part : parts) {
    if (part.drum) continue;
    if (const double value = score_part(part); value > best) {
      best = value;
      line = part.onsets;
    }
  }
  return line;
}

}  // namespace

AnalyzedScore::AnalyzedScore(const Score& source)
    : score(source),
      notes(source.notes),
      pitched_notes(midi::select_pitched_notes(notes)),
      drum_notes(midi::select_drum_notes(notes)) {
  assert(!notes.empty());
  assign_positions(*this, Ticks(0));
  if (const Ticks delay = estimate_downbeat_delay(*this); delay != Ticks(0)) assign_positions(*this, delay);
  assign_parts(*this);
  fill_parts(*this);
  for (const Bar& bar : bars) active_duration += bar.beat_length * to_beats(bar.length);
  pitched = find_onsets(notes, pitched_notes, onset_tolerance);
  drums = find_onsets(notes, drum_notes, onset_tolerance);
  for (Part& part : parts) part.melody_score = part.drum ? 0 : score_melody(part);
  melody = select_best_line(parts, [](const Part& part) { return part.melody_score; });
  bass = select_best_line(parts, score_bass);
  chords = select_best_line(parts, score_chords);
  pitch_class_durations = compute_pitch_class_durations(notes);
  key = detect_key(pitch_class_durations);
}

}  // namespace genrekit::midi
