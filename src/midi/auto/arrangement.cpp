// Arrangement features: how parts are written for each instrument group.

#include <algorithm>
#include <bit>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"
#include "midi/auto/soft_histogram.hpp"

namespace genrekit::midi {
namespace {

struct Section {
  std::string_view name;
  InstrumentFamily last;  ///< The last family; the first follows the previous section's last.
};

constexpr auto sections = std::to_array<Section>({
    {"piano", InstrumentFamily::piano},
    {"keyboard", InstrumentFamily::mallets},
    {"organ", InstrumentFamily::free_reed},
    {"acoustic_guitar", InstrumentFamily::acoustic_guitar},
    {"clean_guitar", InstrumentFamily::clean_guitar},
    {"distorted_guitar", InstrumentFamily::distorted_guitar},
    {"bass", InstrumentFamily::synth_bass},
    {"strings", InstrumentFamily::string_section},
    {"voices", InstrumentFamily::voices},
    {"horns", InstrumentFamily::saxophone},
    {"woodwind", InstrumentFamily::woodwind},
    {"synth", InstrumentFamily::synth_pad},
});

struct SectionCounts {
  double apart_from_bass = 0;
  double with_bass = 0;  ///< Simultaneous with the bass, on another pitch class.
  double doubling_bass = 0;
  double repeating = 0;
  double moving = 0;
};

void extract_section_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::int8_t rest = -1;
  const auto get_slot_index = [&](const Onset& onset) {
    return analyzed.get_position(onset).bar * slot_count + analyzed.get_position(onset).slot;
  };
  std::vector<std::int8_t> bass_tones(analyzed.bars.size() * slot_count, rest);
  for (const Onset& onset : analyzed.bass)
    bass_tones[get_slot_index(onset)] = static_cast<std::int8_t>(onset.lowest % 12);

  std::array<SectionCounts, sections.size()> section_counts{};
  for (const Part& part : analyzed.parts) {
    const auto section =
        std::ranges::lower_bound(sections, part.family, {}, &Section::last) - sections.begin();
    if (section == std::ssize(sections)) continue;
    SectionCounts& counts = section_counts[section];
    for (std::size_t index = 1; index < part.onsets.size(); ++index)
      ++(part.onsets[index].pitch_classes == part.onsets[index - 1].pitch_classes ? counts.repeating
                                                                                  : counts.moving);
    if (part.onsets.data() == analyzed.bass.data()) continue;
    for (const Onset& onset : part.onsets) {
      const std::int8_t tone = bass_tones[get_slot_index(onset)];
      ++(tone == rest                ? counts.apart_from_bass
         : tone == onset.lowest % 12 ? counts.doubling_bass
                                     : counts.with_bass);
    }
  }
  writer.set_family("section");
  for (std::size_t section = 0; section < sections.size(); ++section) {
    const auto add = [&](std::string_view label, double count) {
      writer.add(sections[section].name, label, std::sqrt(count / analyzed.bar_count()));
    };
    const SectionCounts& counts = section_counts[section];
    add("apart_from_bass", counts.apart_from_bass);
    add("with_bass", counts.with_bass);
    add("doubling_bass", counts.doubling_bass);
    add("repeating", counts.repeating);
    add("moving", counts.moving);
  }
}

constexpr std::array<std::string_view, 6> voicing_labels{"fifths",       "fourths",      "double_stops",
                                                         "major_triads", "other_triads", "rich_chords"};

/// Returns an index into `voicing_labels`.
std::size_t classify_voicing(unsigned shape) {
  if (shape == make_tone_mask({0, 7})) return 0;
  if (shape == make_tone_mask({0, 5})) return 1;
  if (std::popcount(shape) < 3) return 2;
  if (shape == make_tone_mask({0, 4, 7})) return 3;
  return std::popcount(shape) == 3 ? 4 : 5;
}

/// The lowest notes indicate open strings and dropped tunings.
void extract_guitar_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 3> types{"acoustic", "clean", "distorted"};
  constexpr int lowest_pitch = 35;  // The low B of a seven-string guitar.
  std::array<Counts<voicing_labels.size()>, types.size()> voicings{};
  Counts<31> pitches{};
  for (const Part& part : analyzed.parts) {
    if (part.family < InstrumentFamily::acoustic_guitar || part.family > InstrumentFamily::distorted_guitar)
      continue;
    auto& counts =
        voicings[static_cast<int>(part.family) - static_cast<int>(InstrumentFamily::acoustic_guitar)];
    for (const Onset& onset : part.onsets) {
      ++pitches[std::clamp<int>(onset.lowest - lowest_pitch, 0, pitches.size() - 1)];
      if (onset.size > 1) ++counts[classify_voicing(get_chord_shape(onset))];
    }
  }
  writer.set_family("guitar");
  for (std::size_t type = 0; type < types.size(); ++type)
    writer.add_fractions(types[type], voicing_labels, voicings[type], analyzed.bar_count());
  for (std::size_t fret = 0; fret < pitches.size(); ++fret)
    writer.add_fraction([&] { return "lowest_note_" + std::to_string(lowest_pitch + fret); }, pitches[fret],
                        analyzed.bar_count());
}

/// Measures quantization, which separates live performance from step input.
void extract_quantization_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 3> roles{"low_parts", "chordal_parts", "single_lines"};
  static constexpr std::array percents{0, 50, 100};
  constexpr int step = beat.value / 12;
  std::vector starts(roles.size(), SoftHistogram(percents));
  std::vector lengths(roles.size(), SoftHistogram(percents));
  for (const Part& part : analyzed.parts) {
    if (part.drum) continue;
    const auto onsets = static_cast<double>(part.onsets.size());
    const std::size_t role = part.mean_pitch < 48                                  ? 0
                             : static_cast<double>(part.note_count) > 1.6 * onsets ? 1
                                                                                   : 2;
    const auto percent_on_grid = [&](auto get_ticks) {
      const auto on_grid = [&](const Onset& onset) { return (get_ticks(onset) + 2) % step <= 4; };
      return 100 * static_cast<double>(std::ranges::count_if(part.onsets, on_grid)) / onsets;
    };
    const auto bars = static_cast<double>(part.bar_count);
    starts[role].add(percent_on_grid([&](const Onset& onset) { return analyzed.get_position(onset).phase; }),
                     bars);
    lengths[role].add(percent_on_grid([](const Onset& onset) { return onset.length.value; }), bars);
  }
  writer.set_family("exact_starts");
  for (std::size_t role = 0; role < roles.size(); ++role)
    starts[role].write_fractions(roles[role], "", analyzed.bar_count(), writer);
  writer.set_family("exact_lengths");
  for (std::size_t role = 0; role < roles.size(); ++role)
    lengths[role].write_fractions(roles[role], "", analyzed.bar_count(), writer);
}

/// Measures the channel volume at the first note of each part.
void extract_mix_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array levels{30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 127};
  constexpr int default_volume = 100;
  std::array<int, channel_count> volumes{};
  volumes.fill(default_volume);
  SoftHistogram histogram(levels);
  auto control = analyzed.score.controls.begin();
  for (const Part& part : analyzed.parts) {
    if (part.drum) continue;
    const Note& first = analyzed.score.notes[part.onsets.front().first_note];
    for (; control != analyzed.score.controls.end() && control->start <= first.start; ++control) {
      if (control->controller == Controller::volume) volumes[control->channel] = control->value;
    }
    histogram.add(volumes[first.channel]);
  }
  writer.set_family("mix");
  histogram.write_fractions("volume", "", writer);
}

}  // namespace

void extract_arrangement_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  extract_section_features(analyzed, writer);
  extract_guitar_features(analyzed, writer);
  extract_quantization_features(analyzed, writer);
  extract_mix_features(analyzed, writer);
}

}  // namespace genrekit::midi
