// Melodic motion features that do not depend on selecting a single melody part.

#include <algorithm>
#include <format>

#include "midi/auto/families.hpp"
#include "midi/auto/soft_histogram.hpp"

namespace genrekit::midi {
namespace {

std::string format_interval(int semitones) {
  return semitones == 0 ? "same" : std::format("{}_{}", semitones > 0 ? "up" : "down", std::abs(semitones));
}

/// Counts bigrams of melodic intervals in the top notes of every part.
void extract_interval_bigrams(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr int max_interval = 5;
  std::array<Counts<2 * max_interval + 1>, 2 * max_interval + 1> pairs{};
  for (const Part& part : analyzed.parts) {
    for (std::size_t index = 2; index < part.onsets.size(); ++index) {
      const int first = part.onsets[index - 1].highest - part.onsets[index - 2].highest;
      const int second = part.onsets[index].highest - part.onsets[index - 1].highest;
      if (std::max(std::abs(first), std::abs(second)) <= max_interval)
        ++pairs[first + max_interval][second + max_interval];
    }
  }
  writer.set_family("steps");
  for (int first = -max_interval; first <= max_interval; ++first) {
    for (int second = -max_interval; second <= max_interval; ++second) {
      writer.add_fraction([&] { return format_interval(first) + "_then_" + format_interval(second); },
                          pairs[first + max_interval][second + max_interval], analyzed.bar_count());
    }
  }
}

/// Each part is weighted by its melody score, because a vocal line often alternates between instruments.
void extract_weighted_melody_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array gap_centers{70, 100, 140, 200, 280, 400, 560, 800, 1100, 1600};
  static constexpr std::array articulation_centers{10, 30, 50, 70, 90, 110};
  static constexpr std::array pitch_centers{50, 55, 60, 65, 70, 75, 80, 85};
  SoftHistogram gaps(gap_centers);
  SoftHistogram articulations(articulation_centers);
  SoftHistogram pitches(pitch_centers);
  Counts<12> degrees{};
  const int to_relative_major = analyzed.key.mode == Mode::minor ? 9 : 0;
  for (const Part& part : analyzed.parts) {
    if (part.drum) continue;
    const double weight = part.melody_score * part.melody_score;
    const double onset_weight = weight / static_cast<double>(part.onsets.size());
    pitches.add(part.mean_pitch, weight);
    for (std::size_t index = 0; index < part.onsets.size(); ++index) {
      const Onset& onset = part.onsets[index];
      degrees[analyzed.key.get_degree(onset.highest + to_relative_major)] += static_cast<float>(onset_weight);
      if (index + 1 == part.onsets.size()) break;
      const Ticks gap = part.onsets[index + 1].start - onset.start;
      gaps.add(analyzed.to_milliseconds(gap, analyzed.get_position(onset)), onset_weight);
      articulations.add(100 * to_beats(onset.length) / to_beats(gap), onset_weight);
    }
  }
  writer.set_family("tune");
  gaps.write_fractions("gap", "_ms", writer);
  articulations.write_fractions("held", "_percent", writer);
  pitches.write_fractions("pitch", "", writer);
  writer.add_fractions("scale_degree", degree_labels, degrees);
}

void extract_bass_histograms(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static constexpr std::array gap_centers{70,  90,  120,  160,  210,  280,  370, 490,
                                          640, 850, 1100, 1500, 2000, 2600, 3400};
  static constexpr std::array pitch_centers{21, 24, 27, 30, 33, 36, 39, 42, 45, 48, 51, 54, 57, 60, 63, 66};
  SoftHistogram gaps(gap_centers);
  SoftHistogram pitches(pitch_centers);
  for (std::size_t index = 0; index < analyzed.bass.size(); ++index) {
    const Onset& onset = analyzed.bass[index];
    pitches.add(onset.lowest);
    if (index + 1 < analyzed.bass.size())
      gaps.add(analyzed.to_milliseconds(analyzed.bass[index + 1].start - onset.start,
                                        analyzed.get_position(onset)));
  }
  writer.set_family("bass");
  gaps.write_fractions("gap", "_ms", writer);
  pitches.write_fractions("pitch", "", writer);
}

}  // namespace

void extract_motion_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  extract_interval_bigrams(analyzed, writer);
  extract_weighted_melody_features(analyzed, writer);
  extract_bass_histograms(analyzed, writer);
}

}  // namespace genrekit::midi
