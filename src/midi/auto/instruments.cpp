#include <algorithm>

#include "midi/auto/families.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t family_count = family_names.size();

/// Programs that are common or characteristic of a style. The others count only toward their families.
constexpr auto characteristic_programs = std::to_array<std::uint8_t>(
    {0,  1,  3,  4,  5,  6,  7,  9,  11, 12, 16, 17, 18, 19, 21, 22, 23, 24,  25,  26,  27,  28,  29, 30, 32,
     33, 34, 35, 36, 38, 39, 40, 42, 43, 45, 46, 47, 48, 49, 50, 52, 53, 54,  55,  56,  57,  58,  59, 60, 61,
     62, 64, 65, 66, 67, 68, 70, 71, 73, 74, 75, 80, 81, 82, 87, 89, 90, 104, 105, 110, 114, 119, 120});

/// A range of instrument families whose playing style is measured together.
struct InstrumentGroup {
  std::string_view name;
  InstrumentFamily first;
  InstrumentFamily last;
};

constexpr auto instrument_groups = std::to_array<InstrumentGroup>({
    {"keyboard", InstrumentFamily::piano, InstrumentFamily::plucked_keys},
    {"organ", InstrumentFamily::organ, InstrumentFamily::free_reed},
    {"acoustic_guitar", InstrumentFamily::acoustic_guitar, InstrumentFamily::acoustic_guitar},
    {"clean_guitar", InstrumentFamily::clean_guitar, InstrumentFamily::clean_guitar},
    {"distorted_guitar", InstrumentFamily::distorted_guitar, InstrumentFamily::distorted_guitar},
    {"strings", InstrumentFamily::solo_strings, InstrumentFamily::string_section},
    {"horns", InstrumentFamily::brass, InstrumentFamily::saxophone},
    {"synth", InstrumentFamily::synth_lead, InstrumentFamily::synth_pad},
});

void extract_playing_style_features(const AnalyzedScore& analyzed, const InstrumentGroup& group,
                                    FeatureWriter& writer) {
  std::size_t onsets = 0;
  std::size_t chords = 0;
  std::size_t short_notes = 0;
  std::size_t long_notes = 0;
  std::array<std::size_t, 4> in_beat{};
  for (const Part& part : analyzed.parts) {
    if (part.drum || part.family < group.first || part.family > group.last) continue;
    onsets += part.onsets.size();
    for (const Onset& onset : part.onsets) {
      chords += onset.size > 1;
      short_notes += onset.length <= sixteenth;
      long_notes += onset.length > beat;
      ++in_beat[analyzed.get_position(onset).slot % 4];
    }
  }
  // Normalized by the bar count of the whole piece, so an instrument is weighted by how much it plays.
  const auto add = [&](std::string_view label, std::size_t count) {
    writer.add(group.name, label, std::log1p(static_cast<double>(count) / analyzed.bar_count()));
  };
  add("chords", chords);
  add("single_notes", onsets - chords);
  add("short_notes", short_notes);
  add("long_notes", long_notes);
  add("off_beats", in_beat[2]);
  add("off_sixteenths", in_beat[1] + in_beat[3]);
}

}  // namespace

void extract_instrument_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  Counts<128> program_bars{};
  Counts<family_count> family_bars{};
  Counts<family_count> family_notes{};

  for (const Part& part : analyzed.parts) {
    if (part.drum) continue;
    const auto family = static_cast<std::size_t>(part.family);
    const auto bars = static_cast<float>(part.bar_count);
    program_bars[part.program] = std::max(program_bars[part.program], bars);
    family_bars[family] += bars;
    family_notes[family] += static_cast<float>(part.note_count);
  }
  writer.set_family("instrument");
  for (const std::uint8_t program : characteristic_programs)
    writer.add_fraction(program_names[program], program_bars[program], analyzed.bar_count());
  writer.set_family("ensemble");
  writer.add_fractions("", family_names, family_bars, analyzed.bar_count());

  writer.add("variety", compute_entropy(family_notes));
  writer.set_family("playing");
  for (const InstrumentGroup& group : instrument_groups)
    extract_playing_style_features(analyzed, group, writer);
}

}  // namespace genrekit::midi
