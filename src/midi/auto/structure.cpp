// Large-scale structure features: the opening, development and ending of a piece.

#include <algorithm>
#include <bitset>

#include "midi/auto/families.hpp"

namespace genrekit::midi {
namespace {

struct BarStatistics {
  RunningMoments velocity;
  RunningMoments pitch;
  RunningMoments beats;
  RunningMoments off_sixteenths;
  double drum_hits = 0;
};

double compute_mean(std::span<const float> values) {
  return divide_or_zero(sum_counts(values), static_cast<double>(values.size()));
}

/// `values` has one entry per bar.
void extract_curve_features(std::string_view name, std::vector<float> values, FeatureWriter& writer) {
  const std::span<const float> curve = values;
  const std::size_t phrase = std::min<std::size_t>(4, curve.size());
  RunningMoments change;
  RunningMoments phrases;
  for (std::size_t bar = 1; bar < curve.size(); ++bar) change.add(std::abs(curve[bar] - curve[bar - 1]));
  for (std::size_t bar = 0; bar + phrase <= curve.size(); bar += phrase)
    phrases.add(compute_mean(curve.subspan(bar, phrase)));
  const double mean = compute_mean(curve);
  writer.add(name, "at_start", compute_mean(curve.first(phrase)) - mean);
  writer.add(name, "at_end", compute_mean(curve.last(phrase)) - mean);
  writer.add(name, "in_second_half", compute_mean(curve.subspan(curve.size() / 2)) - mean);
  writer.add(name, "bar_to_bar", std::sqrt(change.mean()));
  writer.add(name, "phrase_to_phrase", std::sqrt(phrases.deviation()));
  const auto decile = [&](std::ptrdiff_t tenths) {
    const auto position = values.begin() + std::ssize(values) * tenths / 10;
    std::ranges::nth_element(values, position);
    return *position;
  };
  writer.add(name, "at_least", decile(1));
  writer.add(name, "at_most", decile(9));
}

void extract_bar_curves(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  std::vector<BarStatistics> bars(analyzed.bars.size());
  for (const std::size_t index : analyzed.drum_notes) ++bars[analyzed.positions[index].bar].drum_hits;
  for (const std::size_t index : analyzed.pitched_notes) {
    const Note& note = analyzed.notes[index];
    BarStatistics& bar = bars[analyzed.positions[index].bar];
    bar.velocity.add(note.velocity);
    bar.pitch.add(note.pitch);
    bar.beats.add(to_beats(std::min(note.length, beat * 4)));
    bar.off_sixteenths.add(analyzed.positions[index].slot % 2);
  }
  const auto add = [&](std::string_view name, double (*measure)(const BarStatistics&)) {
    std::vector<float> values(bars.size());
    std::ranges::transform(bars, values.begin(), measure);
    extract_curve_features(name, std::move(values), writer);
  };
  add("notes", [](const BarStatistics& bar) { return std::log1p(bar.pitch.count()); });
  add("drumming", [](const BarStatistics& bar) { return std::log1p(bar.drum_hits); });
  add("loudness", [](const BarStatistics& bar) { return bar.velocity.get_smoothed_mean(90); });
  add("height", [](const BarStatistics& bar) { return bar.pitch.get_smoothed_mean(60); });
  add("note_length", [](const BarStatistics& bar) { return std::log(bar.beats.get_smoothed_mean(0.5)); });
  add("sixteenths", [](const BarStatistics& bar) { return bar.off_sixteenths.get_smoothed_mean(0.5); });
}

/// Returns the semitones from the tonic of the first half to the tonic of the last quarter.
std::size_t estimate_key_shift(const AnalyzedScore& analyzed) {
  const std::span<const Note> notes = analyzed.notes;
  const KeyEstimate first = detect_key(compute_pitch_class_durations(notes.first(notes.size() / 2)));
  return first.get_degree(detect_key(compute_pitch_class_durations(notes.last(notes.size() / 4))).tonic);
}

/// Counts the channels whose volume or expression drops low in the last eight bars, before the final note.
std::size_t count_fading_channels(const AnalyzedScore& analyzed) {
  constexpr int low_level = 40;
  const Bar& from =
      analyzed.bars[analyzed.bars.size() - std::min<std::size_t>(8, (analyzed.bars.size() + 1) / 2)];
  std::bitset<channel_count> faded;
  for (const Control& control : analyzed.score.controls) {
    const bool level =
        control.controller == Controller::volume || control.controller == Controller::expression;
    if (level && control.value < low_level && control.start <= analyzed.score.notes.back().start &&
        analyzed.score.to_beats(control.start).value > to_beats(from.start))
      faded.set(control.channel);
  }
  return faded.count();
}

}  // namespace

void extract_structure_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  writer.set_family("course");
  extract_bar_curves(analyzed, writer);
  const auto bars_before = [&](Line line) {
    return line.empty() ? 0 : std::log1p(analyzed.get_position(line.front()).bar);
  };
  writer.add("wait_for_drums", bars_before(analyzed.drums));
  writer.add("wait_for_melody", bars_before(analyzed.melody));
  const std::size_t shift = estimate_key_shift(analyzed);
  writer.add("keeps_key", shift == 0 ? 1 : 0);
  writer.add("lifts_key", shift == 1 || shift == 2 ? 1 : 0);
  writer.add("slows_at_end", std::log(analyzed.bars.back().beat_length.value /
                                      analyzed.bars[analyzed.bars.size() / 2].beat_length.value));
  writer.add("fades_out", std::log1p(count_fading_channels(analyzed)));
}

}  // namespace genrekit::midi
