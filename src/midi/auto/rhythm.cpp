#include <algorithm>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"

namespace genrekit::midi {
namespace {

void extract_tempo_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 8> bands{"near_60",  "near_72",  "near_86",  "near_102",
                                                  "near_121", "near_144", "near_171", "near_204"};
  Counts<bands.size()> histogram{};
  RunningMoments octaves;  // log2 of the tempo relative to 60 BPM.
  double changes = 0;
  const double seconds = analyzed.active_duration.value;
  Seconds last = analyzed.bars.front().beat_length;
  for (const Bar& bar : analyzed.bars) {
    const double tempo = std::clamp(-std::log2(bar.beat_length.value), -1.0, 2.5);
    octaves.add(tempo);
    // Split linearly between the two nearest bands, which avoids discontinuities.
    const double band = std::clamp(tempo * 4.03, 0.0, bands.size() - 1.001);
    const auto lower = static_cast<std::size_t>(band);
    histogram[lower + 1] += static_cast<float>(band - static_cast<double>(lower));
    histogram[lower] += static_cast<float>(static_cast<double>(lower + 1) - band);
    changes += bar.beat_length != last ? 1 : 0;

    last = bar.beat_length;
  }
  writer.set_family("tempo");
  writer.add("mean", octaves.mean());
  writer.add("spread", std::sqrt(octaves.deviation()));
  writer.add_fraction("changes", changes, analyzed.bar_count());
  writer.add_fractions("", bands, histogram);
  writer.add_rate("notes_per_second", static_cast<double>(analyzed.notes.size()), seconds);
  writer.add_rate("pitched_onsets_per_second", static_cast<double>(analyzed.pitched.size()), seconds);
  writer.add_rate("drum_onsets_per_second", static_cast<double>(analyzed.drums.size()), seconds);
  writer.add_rate("minutes", seconds, 60);
}

void extract_meter_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  enum MeterType : std::uint8_t { duple, triple, quadruple, compound, irregular };
  constexpr std::array<std::string_view, 5> names{"duple", "triple", "quadruple", "compound", "irregular"};
  Counts<names.size()> bars{};
  double changes = 0;
  TimeSignature last = analyzed.bars.front().signature;
  for (const Bar& bar : analyzed.bars) {
    const int count = bar.signature.numerator;
    ++bars[count == 2       ? duple
           : count == 3     ? triple
           : count % 3 == 0 ? compound
           : count % 4 == 0 ? quadruple
                            : irregular];
    changes += bar.signature != last ? 1 : 0;
    last = bar.signature;
  }
  writer.set_family("metre");
  writer.add_fractions("", names, bars);
  writer.add_fraction("changes", changes, analyzed.bar_count());
}

/// Measures the position of onsets within the beat and their timing deviation.
void extract_microtiming_features(const AnalyzedScore& analyzed, Line line, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 12> labels{
      "beat",   "after_beat",   "first_sextuplet", "first_sixteenth", "first_triplet",  "before_eighth",
      "eighth", "after_eighth", "second_triplet",  "last_sixteenth",  "last_sextuplet", "before_beat"};
  constexpr int step = beat.value / 12;
  Counts<12> twelfths{};
  RunningMoments deviations;
  RunningMoments swing;
  double exact = 0;
  for (const Onset& onset : line) {
    const NotePosition& position = analyzed.get_position(onset);
    ++twelfths[position.get_twelfth()];
    const int error = std::abs((position.phase + step / 2) % step - step / 2);
    deviations.add(error);
    exact += error <= 1 ? 1 : 0;
    if (position.phase > 5 * step && position.phase < 9 * step - step / 2)
      swing.add(to_beats(Ticks(position.phase)));
  }
  writer.add_fractions("at", labels, twelfths);
  writer.add("looseness", std::sqrt(deviations.mean()));
  writer.add("quantised", divide_or_zero(exact, deviations.count()));
  writer.add("swing", swing.get_smoothed_mean(0.5));
  writer.add("subdivision_variety", compute_entropy(twelfths));
}

}  // namespace

void extract_rhythm_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  extract_tempo_features(analyzed, writer);
  extract_meter_features(analyzed, writer);
  writer.set_family("rhythm");
  extract_microtiming_features(analyzed, analyzed.pitched, writer);

  writer.set_family("drum_feel");
  extract_microtiming_features(analyzed, analyzed.drums, writer);
  writer.set_family("chords");
  extract_position_features(analyzed, analyzed.chords, writer);
  extract_timing_features(analyzed, analyzed.chords, writer);
}

}  // namespace genrekit::midi
