// Drum timing in milliseconds, and detailed features for drum solos.

#include <algorithm>
#include <format>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"
#include "midi/auto/soft_histogram.hpp"

namespace genrekit::midi {
namespace {

/// Calls `visit(gap, position)` for each inter-onset interval of `strokes`. A flam counts as one onset.
template <class Visit>
void visit_gaps(const AnalyzedScore& analyzed, const NoteIndices& strokes, Visit visit) {
  constexpr Ticks flam{beat.value / 48};
  for (std::size_t next = 1; next < strokes.size(); ++next) {
    const Ticks gap = analyzed.notes[strokes[next]].start - analyzed.notes[strokes[next - 1]].start;
    if (gap >= flam) visit(gap, analyzed.positions[strokes[next]]);
  }
}

/// The interval between loud snares gives the perceived tempo, even if the file's is halved or doubled.
void extract_backbeat_period(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array centers{350, 400,  460,  530,  610,  700,  800,
                                      920, 1060, 1220, 1400, 1600, 1850, 2120};
  NoteIndices snares;
  std::vector<std::uint8_t> velocities;
  for (const std::uint32_t index : analyzed.drum_notes) {
    if (!is_backbeat(get_drum_type(analyzed.notes[index].pitch))) continue;
    snares.push_back(index);
    velocities.push_back(analyzed.notes[index].velocity);
  }
  const auto loud = velocities.begin() + std::ssize(velocities) * 9 / 10;
  std::ranges::nth_element(velocities, loud);
  std::erase_if(snares, [&](std::uint32_t index) { return analyzed.notes[index].velocity <= 0.7 * *loud; });
  SoftHistogram periods(centers);
  visit_gaps(analyzed, snares, [&](Ticks gap, const NotePosition& position) {
    if (gap > sixteenth + anticipation && gap < beat * 8)
      periods.add(analyzed.to_milliseconds(gap, position), to_beats(gap));
  });
  periods.write_fractions("backbeat", "_ms", writer);
}

/// Drum note lengths are inaudible, but distinguish pads from step sequencers and notation programs.
void extract_drum_lengths(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array centers{2, 4, 7, 13, 25, 50, 100};
  SoftHistogram lengths(centers);
  for (const std::size_t index : analyzed.drum_notes)
    lengths.add(100 * to_beats(analyzed.notes[index].length));
  lengths.write_fractions("length", "_percent", writer);
}

/// A group of drums with its most common half-bar patterns.
struct DrumGroup {
  std::string_view name;
  bool (*contains)(DrumType);
  std::array<std::string_view, 16> notations;
};

constexpr auto drum_groups = std::to_array<DrumGroup>({
    {"kick",
     [](DrumType drum) { return drum == DrumType::kick; },
     {"........", "x.......", "x...x...", "x.....x.", "..x.....", "x.x.....", "x..x....", "x......x",
      "x..x..x.", "..x...x.", "x.x...x.", "....x...", "......x.", ".......x", "x..x...x", "x.x.x.x."}},
    {"snare",
     is_backbeat,
     {"........", "....x...", "....x..x", "x.......", "x...x...", ".x..x..x", "xxxxxxxx", ".x..x...",
      "..x.x...", "..x.....", "......x.", "....x.x.", "...x....", "..x...x.", ".x..xx.x", "....xx.."}},
    {"cymbal",
     [](DrumType drum) {
       return drum == DrumType::closed_hat || drum == DrumType::open_hat || drum == DrumType::ride;
     },
     {"........", "x.x.x.x.", "x...x...", "x.......", "xxxxxxxx", "x.x.x...", "x...x.x.", "x.x.....",
      "..x.x.x.", "....x...", "x...x..x", "x.x...x.", "xxx.xxx.", "x.xxx.xx", "x.x.x.xx", "....x.x."}},
    {"pedal_hat",
     [](DrumType drum) { return drum == DrumType::pedal_hat; },
     {"........", "....x...", "x...x...", "x.......", "..x...x.", "x.x.x.x.", "..x.....", "...x....",
      "......x.", "..x.x.x.", "x.x.x...", "x...x.x.", ".......x", "....x.x.", "x.x...x.", "..x.x..."}},
});

/// Returns "on_3_3and" for "x.x....." in the second half of the bar.
std::string format_slot_names(std::string_view notation, std::size_t first_slot) {
  std::string name;
  for (std::size_t slot = 0; slot < notation.size(); ++slot) {
    if (notation[slot] == 'x') name += std::format("_{}", slot_labels[first_slot + slot]);
  }
  return name.empty() ? std::format("rests_from_{}", slot_labels[first_slot]) : "on" + name;
}

void extract_half_bar_patterns(const AnalyzedScore& analyzed, std::span<const std::uint32_t> strokes,
                               const DrumGroup& group, FeatureWriter& writer) {
  constexpr std::size_t half = slot_count / 2;
  std::vector<OnsetMask> masks(analyzed.bars.size());
  for (const std::size_t index : strokes) {
    if (group.contains(get_drum_type(analyzed.notes[index].pitch)))
      masks[analyzed.positions[index].bar] |= 1U << analyzed.positions[index].slot;
  }
  for (const std::size_t first_slot : {std::size_t{0}, half}) {
    Counts<1U << half> counts{};
    for (const OnsetMask mask : masks) counts[(mask >> first_slot) % counts.size()] += mask != 0 ? 1 : 0;
    for (const std::string_view notation : group.notations) {
      writer.add_fraction(
          [&] { return std::format("{}_{}", group.name, format_slot_names(notation, first_slot)); },
          counts[parse_onset_mask(notation, 'x')], analyzed.bar_count());
    }
  }
}

/// All zero for an ensemble, where this many drum columns would outweigh the more informative pitched parts.
void extract_drum_solo_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array gap_centers{70, 100, 140, 200, 280, 400, 560, 800, 1100, 1600, 2200, 3200};
  constexpr auto kit_size = static_cast<std::size_t>(DrumType::tom) + 1;
  std::span<const std::uint32_t> strokes;
  if (20 * analyzed.pitched_notes.size() < analyzed.drum_notes.size()) strokes = analyzed.drum_notes;

  writer.set_family("drum_solo");
  for (const DrumGroup& group : drum_groups) extract_half_bar_patterns(analyzed, strokes, group, writer);
  std::array<NoteIndices, drum_names.size()> strokes_by_drum;
  for (const std::uint32_t index : strokes)
    strokes_by_drum[static_cast<std::size_t>(get_drum_type(analyzed.notes[index].pitch))].push_back(index);
  for (std::size_t drum = 0; drum < kit_size; ++drum) {
    if (static_cast<DrumType>(drum) == DrumType::clap) continue;
    SoftHistogram gaps(gap_centers);
    visit_gaps(analyzed, strokes_by_drum[drum], [&](Ticks gap, const NotePosition& position) {
      gaps.add(analyzed.to_milliseconds(gap, position));
    });
    gaps.write_fractions(drum_names[drum], "_ms", analyzed.bar_count(), writer);
  }
}

}  // namespace

void extract_drum_timing_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  writer.set_family("strokes");
  extract_backbeat_period(analyzed, writer);
  extract_drum_lengths(analyzed, writer);
  extract_drum_solo_features(analyzed, writer);
}

}  // namespace genrekit::midi
