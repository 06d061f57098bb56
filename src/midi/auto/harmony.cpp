#include <algorithm>
#include <numeric>

#include "core/argmax.hpp"
#include "midi/auto/families.hpp"
#include "midi/auto/spans.hpp"

namespace genrekit::midi {
namespace {

constexpr std::array<std::string_view, 12> pitch_labels{"c", "d_flat", "d", "e_flat", "e", "f", "g_flat",
                                                        "g", "a_flat", "a", "b_flat", "b"};

enum Quality : std::uint8_t {
  power,
  major,
  minor,
  suspended,
  diminished,
  dominant_7,
  major_7,
  minor_7,
  half_diminished,
  quality_count
};
constexpr std::array<std::string_view, quality_count> quality_names{
    "power",      "major",   "minor",   "suspended",      "diminished",
    "dominant_7", "major_7", "minor_7", "half_diminished"};

/// Semitones above the root; 0 pads chords with fewer tones.
constexpr std::array<std::array<int, 3>, quality_count> chord_tones{
    {{7, 0, 0}, {4, 7, 0}, {3, 7, 0}, {5, 7, 0}, {3, 6, 0}, {4, 7, 10}, {4, 7, 11}, {3, 7, 10}, {3, 6, 10}}};

bool has_minor_third(Quality quality) { return chord_tones[quality][0] == 3; }

/// The chroma of half a bar.
struct HalfBarChroma {
  Chroma all{};
  Chroma low{};
};

struct Chord {
  int root = 0;
  Quality quality{};
  float similarity = 0;
};

float dot(const Chroma& left, const Chroma& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0F);
}

/// Returns two chroma pairs per bar, each of unit norm or zero.
std::vector<HalfBarChroma> compute_half_bar_chroma(const AnalyzedScore& analyzed) {
  std::vector<HalfBarChroma> spans(2 * analyzed.bars.size());
  visit_spans<2>(analyzed, [&](std::size_t span, const Note& note, float ticks) {
    spans[span].all[note.pitch % 12] += ticks;
    spans[span].low[note.pitch % 12] += ticks * static_cast<float>(note.pitch <= highest_bass_pitch);
  });
  for (HalfBarChroma& span : spans) {
    // Square-root compression keeps a doubled root from masking the inner voices.
    for (float& weight : span.all) weight = std::sqrt(weight);
    for (Chroma* chroma : {&span.all, &span.low}) {
      const float scale = 1 / std::sqrt(std::max(dot(*chroma, *chroma), 1.0F));
      for (float& weight : *chroma) weight *= scale;
    }
  }
  return spans;
}

/// Returns the chord with the highest cosine similarity, with a small bonus for a root in the bass.
Chord find_best_chord(const HalfBarChroma& span) {
  constexpr float bass_bonus = 0.1F;
  std::array<float, 24> two_octaves{};
  std::ranges::copy(span.all, std::ranges::copy(span.all, two_octaves.begin()).out);
  Chroma similarities{};
  std::array<int, 12> qualities{};
  for (int quality = 0; quality < quality_count; ++quality) {
    Chroma sums = span.all;
    float size = 1;
    for (const int tone : chord_tones[quality]) {
      if (tone == 0) break;
      for (int root = 0; root < 12; ++root) sums[root] += two_octaves[root + tone];
      ++size;
    }
    const float scale = 1 / std::sqrt(size);
    for (int root = 0; root < 12; ++root) {
      const float similarity = sums[root] * scale;
      qualities[root] += (similarity > similarities[root]) * (quality - qualities[root]);
      similarities[root] = std::max(similarities[root], similarity);
    }
  }
  Chroma scores{};
  for (int root = 0; root < 12; ++root) scores[root] = similarities[root] + bass_bonus * span.low[root];
  const auto root = static_cast<int>(argmax(scores));
  return {root, static_cast<Quality>(qualities[root]), similarities[root]};
}

void extract_chord_features(const AnalyzedScore& analyzed, const std::vector<HalfBarChroma>& spans,
                            FeatureWriter& writer) {
  Counts<quality_count> qualities{};
  Counts<12> major_roots{};
  Counts<12> minor_roots{};
  Chroma major_pitches{};
  Chroma minor_pitches{};
  Counts<12> root_motions{};
  Counts<12> above_root{};
  Counts<12 * 12> progressions{};
  RunningMoments similarity;
  RunningMoments tones;
  Chord last;

  for (const HalfBarChroma& span : spans) {
    if (dot(span.all, span.all) == 0) continue;
    const Chord chord = find_best_chord(span);
    const std::size_t degree = analyzed.key.get_degree(chord.root);
    ++qualities[chord.quality];
    ++(has_minor_third(chord.quality) ? minor_roots : major_roots)[degree];
    ++(has_minor_third(chord.quality) ? minor_pitches : major_pitches)[chord.root];
    for (int tone = 0; tone < 12; ++tone)
      above_root[(tone + 12 - chord.root) % 12] += span.all[tone] * span.all[tone];
    if (similarity.count() > 0) ++root_motions[(chord.root + 12 - last.root) % 12];
    if (similarity.count() > 0 && chord.root != last.root)
      ++progressions[12 * analyzed.key.get_degree(last.root) + degree];
    similarity.add(chord.similarity);
    tones.add(
        static_cast<double>(std::ranges::count_if(span.all, [](float weight) { return weight > 0.15F; })));
    last = chord;
  }
  writer.add_fractions("chord", quality_names, qualities);
  writer.add_fractions("major_on", degree_labels, major_roots, similarity.count());
  writer.add_fractions("minor_on", degree_labels, minor_roots, similarity.count());
  writer.add_fractions("major_chord", pitch_labels, major_pitches, similarity.count());
  writer.add_fractions("minor_chord", pitch_labels, minor_pitches, similarity.count());
  writer.add_fractions("root_rises_by", interval_names, root_motions);
  writer.add_fractions("above_root", interval_names, above_root);
  writer.add("chord_clarity", similarity.get_smoothed_mean(0.9));
  writer.add("tones_at_once", tones.get_smoothed_mean(4));
  writer.add("tones_spread", tones.deviation());
  writer.add("chord_variety", compute_entropy(qualities));
  writer.add("progression_variety", compute_entropy(progressions));
  writer.add_rate("changes_per_second", sum_counts(progressions), analyzed.active_duration.value);
}

void extract_form_features(const std::vector<HalfBarChroma>& spans, FeatureWriter& writer) {
  struct Lag {
    std::string_view name;
    std::size_t spans;
  };
  constexpr auto lags = std::to_array<Lag>({{"half_bar", 1},
                                            {"1_bar", 2},
                                            {"2_bars", 4},
                                            {"3_bars", 6},
                                            {"4_bars", 8},
                                            {"8_bars", 16},
                                            {"12_bars", 24},
                                            {"16_bars", 32},
                                            {"32_bars", 64}});
  std::array<RunningMoments, lags.size()> similarities;
  std::vector<float> closest(spans.size());
  double mean_similarity = 0;
  for (std::size_t lag = 0; lag < lags.size(); ++lag) {
    for (std::size_t index = lags[lag].spans; index < spans.size(); ++index) {
      const float cosine = dot(spans[index].all, spans[index - lags[lag].spans].all);
      if (cosine > 0) similarities[lag].add(cosine);
      closest[index] = std::max(closest[index], cosine);
    }
    mean_similarity += similarities[lag].get_smoothed_mean(0.7) / lags.size();
  }
  writer.set_family("form");
  writer.add("harmonic_stasis", mean_similarity);
  for (std::size_t lag = 0; lag < lags.size(); ++lag)
    writer.add("returns_after", lags[lag].name,
               similarities[lag].get_smoothed_mean(mean_similarity) - mean_similarity);
  const auto exact_repeats = std::ranges::count_if(closest, [](float cosine) { return cosine > 0.995F; });
  writer.add_fraction("literal_repeats", static_cast<double>(exact_repeats),
                      static_cast<double>(spans.size()));
}

void extract_key_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  const Chroma& durations = analyzed.pitch_class_durations;
  Chroma degrees{};
  for (int pitch = 0; pitch < 12; ++pitch) degrees[analyzed.key.get_degree(pitch)] = durations[pitch];
  Chroma ranked = durations;
  std::ranges::sort(ranked, std::greater());
  writer.set_family("key");
  writer.add_fractions("pitch", pitch_labels, durations);  // Guitars favor sharp keys, and horns flat keys.
  writer.add_fractions("degree", degree_labels, degrees);
  writer.add("minor", analyzed.key.mode == Mode::minor ? 1 : 0);
  writer.add("clarity", analyzed.key.correlation);
  writer.add("pitch_variety", compute_entropy(durations));
  writer.add_fraction("beyond_five_tones", sum_counts(std::span(ranked).subspan(5)), sum_counts(ranked));
  writer.add_fraction("beyond_seven_tones", sum_counts(std::span(ranked).subspan(7)), sum_counts(ranked));
}

}  // namespace

void extract_harmony_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  const std::vector<HalfBarChroma> spans = compute_half_bar_chroma(analyzed);
  extract_key_features(analyzed, writer);
  writer.set_family("harmony");
  extract_chord_features(analyzed, spans, writer);
  extract_form_features(spans, writer);
}

}  // namespace genrekit::midi
