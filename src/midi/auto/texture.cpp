#include <algorithm>
#include <bit>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"

namespace genrekit::midi {
namespace {

/// Measures the chord voicings within individual parts.
void extract_voicing_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 5> size_labels{"1", "2", "3", "4", "5_or_more"};
  constexpr unsigned bare_fifth = make_tone_mask({0, 7});
  constexpr unsigned bare_fourth = make_tone_mask({0, 5});
  Counts<size_labels.size()> sizes{};
  std::array<int, 12> above_lowest{};
  Counts<12> steps{};
  RunningMoments width;
  double power_chords = 0;
  double octaves = 0;
  for (const Part& part : analyzed.parts) {
    int last = -1;
    for (const Onset& onset : part.onsets) {
      if (last >= 0) ++steps[std::abs(onset.highest - last) % 12];
      last = onset.highest;
      if (onset.size == 1) {
        ++sizes[0];
        continue;
      }
      const unsigned shape = get_chord_shape(onset);
      for (unsigned tone = 1; tone < 12; ++tone) above_lowest[tone] += static_cast<int>(shape >> tone & 1U);
      ++sizes[std::min<std::size_t>(std::popcount(shape), sizes.size()) - 1];
      power_chords += shape == bare_fifth || shape == bare_fourth ? 1 : 0;
      octaves += shape == 1 ? 1 : 0;
      width.add(onset.highest - onset.lowest);
    }
  }
  writer.set_family("voicing");
  writer.add_fractions("tones", size_labels, sizes);
  for (std::size_t tone = 1; tone < 12; ++tone)
    writer.add("has", interval_names[tone], std::sqrt(divide_or_zero(above_lowest[tone], width.count())));
  writer.add_fraction("power_chords", power_chords, width.count());
  writer.add_fraction("octaves", octaves, width.count());
  writer.add("width", width.get_smoothed_mean(10));
  writer.add_fractions("moves_by", interval_names, steps);
}

void extract_note_distributions(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 7> register_labels{
      "octave_0_1", "octave_2", "octave_3", "octave_4", "octave_5", "octave_6", "octave_7_up"};
  constexpr std::array<std::string_view, 8> length_labels{"under_60_ms",  "under_120_ms", "under_250_ms",
                                                          "under_500_ms", "under_1_s",    "under_2_s",
                                                          "under_4_s",    "longer"};
  Counts<register_labels.size()> registers{};
  Counts<length_labels.size()> lengths{};
  RunningMoments pitches;
  std::vector<float> voices(analyzed.bars.size());
  for (const std::size_t index : analyzed.pitched_notes) {
    const Note& note = analyzed.notes[index];
    const std::size_t bar = analyzed.positions[index].bar;
    const auto sixteenths_of_second =
        static_cast<unsigned>(16 * to_beats(note.length) * analyzed.bars[bar].beat_length.value);
    ++lengths[std::min<std::size_t>(std::bit_width(sixteenths_of_second), lengths.size() - 1)];
    ++registers[std::clamp(note.pitch / 12 - 2, 0, 6)];
    pitches.add(note.pitch);
    voices[bar] += static_cast<float>(note.length.value);
  }
  RunningMoments polyphony;
  for (std::size_t bar = 0; bar < voices.size(); ++bar)
    polyphony.add(voices[bar] / static_cast<double>(analyzed.bars[bar].length.value));
  writer.add_fractions("", register_labels, registers);
  writer.add_fractions("length", length_labels, lengths);
  writer.add("height", pitches.get_smoothed_mean(58));
  writer.add("range", pitches.deviation());
  writer.add("polyphony", std::log1p(polyphony.mean()));
  writer.add("polyphony_spread", divide_or_zero(polyphony.deviation(), polyphony.mean()));
  writer.add_rate("notes_per_onset", pitches.count(), static_cast<double>(analyzed.pitched.size()));
}

void extract_layering_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  RunningMoments presence;
  double constant = 0;
  double single_lines = 0;
  for (const Part& part : analyzed.parts) {
    if (part.drum) continue;
    const double fraction = static_cast<double>(part.bar_count) / analyzed.bar_count();
    presence.add(fraction);
    constant += fraction > 0.8 ? 1 : 0;
    single_lines += 10 * part.onsets.size() > 9 * part.note_count ? 1 : 0;
  }
  std::vector<int> notes(analyzed.bars.size());
  for (const NotePosition& position : analyzed.positions) ++notes[position.bar];
  RunningMoments density;
  RunningMoments change;
  for (std::size_t bar = 0; bar < notes.size(); ++bar) {
    density.add(notes[bar]);
    if (bar > 0) change.add(std::abs(notes[bar] - notes[bar - 1]));
  }
  writer.add("parts", std::log1p(presence.count()));
  writer.add("parts_at_once", std::log1p(presence.count() * presence.mean()));
  writer.add("constant_parts", std::log1p(constant));
  writer.add("part_presence", presence.get_smoothed_mean(0.6));
  writer.add("single_line_parts", divide_or_zero(single_lines, presence.count()));
  writer.add("notes_per_bar", std::log(density.mean()));
  writer.add_fraction("density_spread", density.deviation(), density.mean());
  writer.add_fraction("density_change", change.mean(), density.mean());
}

}  // namespace

void extract_texture_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  extract_voicing_features(analyzed, writer);
  writer.set_family("texture");
  extract_note_distributions(analyzed, writer);
  extract_layering_features(analyzed, writer);
}

}  // namespace genrekit::midi
