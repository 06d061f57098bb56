#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"

namespace genrekit::midi {

void extract_melody_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  writer.set_family("melody");
  extract_note_value_features(analyzed.melody, writer);
  extract_timing_features(analyzed, analyzed.melody, writer);
  extract_contour_features(analyzed, analyzed.melody, &Onset::highest, writer);
}

void extract_bass_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  writer.set_family("bass");
  extract_position_features(analyzed, analyzed.bass, writer);
  extract_note_value_features(analyzed.bass, writer);
  extract_timing_features(analyzed, analyzed.bass, writer);
  extract_contour_features(analyzed, analyzed.bass, &Onset::lowest, writer);

  // Intervals above the bar's first note make root-fifth, boogie and pedal patterns independent of the chord.
  Counts<12> above_first{};
  double walking = 0;
  const Onset* first = analyzed.bass.data();
  for (std::size_t index = 1; index < analyzed.bass.size(); ++index) {
    const Onset& onset = analyzed.bass[index];
    const Onset& previous = analyzed.bass[index - 1];
    const int distance = std::abs(onset.lowest - previous.lowest);
    const bool quarter = std::abs((onset.start - previous.start - beat).value) < anticipation.value;
    walking += quarter && distance > 0 && distance <= 4 ? 1 : 0;
    if (analyzed.get_position(onset).bar != analyzed.get_position(*first).bar) {
      first = &onset;
    } else {
      ++above_first[(onset.lowest + 132 - first->lowest) % 12];
    }
  }
  writer.add_fractions("above_downbeat", interval_names, above_first);
  writer.add_fraction("walking", walking, static_cast<double>(analyzed.bass.size()));
  writer.add("locks_with_chords", compute_jaccard_similarity(compute_bar_masks(analyzed, analyzed.bass),
                                                             compute_bar_masks(analyzed, analyzed.chords)));
}

}  // namespace genrekit::midi
