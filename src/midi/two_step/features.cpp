#include "midi/two_step/features.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "midi/general_midi.hpp"
#include "midi/onsets.hpp"

namespace genrekit::midi {
namespace {

constexpr int octave = 12;
constexpr int min_pitch = 24;
constexpr int max_pitch = 101;

/// Notes within 1/16 of a beat form one onset.
constexpr std::int64_t onset_division = 16;

std::array<float, max_pitch - min_pitch + 1> fold_pitches(const std::array<std::uint32_t, 128>& counts) {
  std::array<float, max_pitch - min_pitch + 1> folded{};
  for (int pitch = 0; pitch < static_cast<int>(counts.size()); ++pitch) {
    int folded_pitch = pitch;
    while (folded_pitch < min_pitch) folded_pitch += octave;
    while (folded_pitch > max_pitch) folded_pitch -= octave;
    folded[folded_pitch - min_pitch] += static_cast<float>(counts[pitch]);
  }
  return folded;
}

std::array<float, octave> count_intervals(std::span<const std::uint8_t> line) {
  std::array<float, octave> counts{};
  for (std::size_t i = 1; i < line.size(); ++i) ++counts[std::abs(line[i] - line[i - 1]) % octave];
  return counts;
}

/// Returns the minimum, maximum and mean note length in beats, ignoring zero-length notes.
std::array<Beats, 3> compute_length_statistics(const Score& score, const NoteIndices& pitched) {
  Ticks shortest(std::numeric_limits<std::int64_t>::max());
  Ticks longest;
  double total = 0;
  double count = 0;
  for (const std::uint32_t index : pitched) {
    const Ticks length = score.notes[index].length;
    if (length == Ticks(0)) continue;
    shortest.value = std::min(shortest.value, length.value);
    longest.value = std::max(longest.value, length.value);
    total += static_cast<double>(length.value);
    ++count;
  }
  if (count == 0) return {};
  return {score.to_beats(shortest), score.to_beats(longest), score.to_beats(Ticks(1)) * (total / count)};
}

}  // namespace

const std::vector<std::string>& get_two_step_columns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names;
    for (int pitch = min_pitch; pitch <= max_pitch; ++pitch)
      names.push_back("pitch." + format_pitch_name(pitch));
    names.insert(names.end(), {"pitch.highest", "pitch.lowest"});
    for (const std::string_view interval : interval_names)
      names.push_back(std::format("interval.{}", interval));
    for (const char* degree : {"I", "II", "III", "IV", "V", "VI", "VII"})
      names.push_back(std::format("chord.{}", degree));
    names.insert(names.end(), {"rhythm.shortest", "rhythm.longest", "rhythm.mean", "entropy.approximate",
                               "entropy.sample"});
    return names;
  }();
  return columns;
}

Vector extract_two_step_features(const Score& score, FrequencyMode frequency) {
  if (score.notes.empty()) throw NoPrediction(Status::silent, "has no notes");
  const NoteIndices pitched = select_pitched_notes(score.notes);
  if (pitched.empty()) throw NoPrediction(Status::not_applicable, "has only drums");
  const auto onsets = find_onsets(score.notes, pitched, Ticks(score.resolution.value / onset_division));
  if (onsets.size() < min_entropy_pitch_count) {
    throw NoPrediction(Status::too_short, "has too few pitched onsets: {}, and at least {} are needed",
                       onsets.size(), min_entropy_pitch_count);
  }
  std::vector<std::uint8_t> line(onsets.size());
  std::ranges::transform(onsets, line.begin(), &Onset::highest);
  std::array<std::uint32_t, 128> pitch_counts{};
  for (const std::uint32_t index : pitched) ++pitch_counts[score.notes[index].pitch];

  Vector values;
  values.reserve(get_two_step_columns().size());
  const auto add = [&](double value) { values.push_back(static_cast<float>(value)); };
  const auto add_frequencies = [&](std::span<const float> counts) {
    const float total = frequency == FrequencyMode::fractions ? std::reduce(counts.begin(), counts.end()) : 1;
    for (const float count : counts) add(count / std::max(total, 1.0F));
  };
  add_frequencies(fold_pitches(pitch_counts));
  add(std::ranges::max(line));
  add(std::ranges::min(onsets, {}, &Onset::lowest).lowest);
  add_frequencies(count_intervals(line));
  add_frequencies(count_triads(score, pitched, detect_key(compute_pitch_class_durations(score.notes))));
  for (const Beats length : compute_length_statistics(score, pitched)) add(length.value);
  const PitchEntropies entropies = compute_pitch_entropies(line);
  add(entropies.approximate);
  add(entropies.sample);
  return values;
}

}  // namespace genrekit::midi
