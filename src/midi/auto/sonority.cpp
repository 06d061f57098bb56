// Pitch-class set features: per beat, per chord of one part, and per four bars.

#include <algorithm>
#include <bit>
#include <format>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"
#include "midi/auto/spans.hpp"

namespace genrekit::midi {
namespace {

constexpr unsigned set_count = 1U << 12U;
constexpr std::size_t spans_per_bar = 4;

/// Returns a name such as "0_4_7" for a major triad.
std::string format_tone_set(unsigned tones) {
  std::string name = "0";
  for (unsigned tone = 1; tone < 12; ++tone) {
    if ((tones >> tone & 1U) != 0) name += std::format("_{}", tone);
  }
  return name;
}

/// Returns the canonical transposition: the smallest mask among the twelve rotations.
unsigned get_normal_form(unsigned tones) {
  unsigned smallest = tones;
  for (unsigned root = 1; root < 12; ++root) smallest = std::min(smallest, transpose_to_root(tones, root));
  return smallest;
}

bool is_diatonic(unsigned tones) {
  constexpr unsigned major_scale = make_tone_mask({0, 2, 4, 5, 7, 9, 11});
  for (unsigned root = 0; root < 12; ++root) {
    if ((transpose_to_root(tones, root) & ~major_scale) == 0) return true;
  }
  return false;
}

template <class Predicate>
std::vector<unsigned> filter_tone_sets(Predicate predicate) {
  std::vector<unsigned> sets;
  for (unsigned tones = 1; tones < set_count; tones += 2) {
    if (predicate(tones)) sets.push_back(tones);
  }
  return sets;
}

unsigned threshold_chroma(const Chroma& chroma, double threshold) {
  unsigned tones = 0;
  for (unsigned tone = 0; tone < 12; ++tone) tones |= static_cast<unsigned>(chroma[tone] > threshold) << tone;
  return tones;
}

void add_sets(std::span<const unsigned> sets, const Counts<set_count>& counts, double bars,
              FeatureWriter& writer) {
  for (const unsigned tones : sets)
    writer.add_fraction([&] { return format_tone_set(tones); }, counts[tones], bars);
}

void extract_beat_sonorities(const AnalyzedScore& analyzed, std::span<const Chroma> spans,
                             FeatureWriter& writer) {
  static const std::vector<unsigned> column_sets = filter_tone_sets([](unsigned tones) {
    return tones == get_normal_form(tones) && (std::popcount(tones) <= 4 || is_diatonic(tones));
  });
  Counts<set_count> counts{};
  for (const Chroma& span : spans)
    ++counts[get_normal_form(threshold_chroma(span, 0.2 * std::ranges::max(span)))];
  writer.set_family("sonority");
  add_sets(column_sets, counts, analyzed.bar_count() * spans_per_bar, writer);
}

void extract_chord_shapes(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  static const std::vector<unsigned> column_sets = filter_tone_sets([](unsigned tones) {
    const int max_size =
        (tones & make_tone_mask({7})) != 0 ? 4 : 3;  // Larger shapes without a fifth are rare.
    return is_diatonic(tones) && std::popcount(tones) <= max_size;
  });
  Counts<set_count> counts{};
  for (const Part& part : analyzed.parts) {
    for (const Onset& onset : part.onsets)
      counts[get_chord_shape(onset)] += static_cast<float>(onset.size > 1);
  }
  writer.set_family("shape");
  add_sets(column_sets, counts, analyzed.bar_count(), writer);
}

/// The key is estimated every four bars in order to follow modulations.
void extract_passage_features(const AnalyzedScore& analyzed, std::span<const Chroma> spans,
                              FeatureWriter& writer) {
  constexpr std::size_t passage_bars = 4;
  constexpr std::array<std::string_view, 9> tone_labels{"4_or_fewer", "5",  "6",  "7", "8",
                                                        "9",          "10", "11", "12"};
  constexpr std::array<std::string_view, 9> bass_labels{"1", "2", "3", "4", "5", "6", "7", "8", "9_or_more"};
  std::vector<Chroma> passages((analyzed.bars.size() + passage_bars - 1) / passage_bars);
  for (std::size_t span = 0; span < spans.size(); ++span) {
    Chroma& passage = passages[span / (spans_per_bar * passage_bars)];
    std::ranges::transform(passage, spans[span], passage.begin(), std::plus());
  }
  Counts<tone_labels.size()> tone_counts{};
  Chroma major{};
  Chroma minor{};
  for (const Chroma& passage : passages) {
    const double total = sum_counts(passage);
    if (total == 0) continue;
    ++tone_counts[std::max(std::popcount(threshold_chroma(passage, 0.01 * total)), 4) - 4];
    const KeyEstimate key = detect_key(passage);
    for (int tone = 0; tone < 12; ++tone)
      (key.mode == Mode::major ? major : minor)[key.get_degree(tone)] +=
          static_cast<float>(passage[tone] / total);
  }
  std::vector<unsigned> bass_tones(passages.size());
  for (const Onset& onset : analyzed.bass)
    bass_tones[analyzed.get_position(onset).bar / passage_bars] |= 1U << onset.lowest % 12U;
  Counts<bass_labels.size()> bass_counts{};
  for (const unsigned tones : bass_tones) {
    if (tones != 0) ++bass_counts[std::min<std::size_t>(std::popcount(tones), bass_counts.size()) - 1];
  }
  writer.set_family("passage");
  writer.add_fractions("tones", tone_labels, tone_counts);
  writer.add_fractions("bass_tones", bass_labels, bass_counts);
  writer.add_fractions("major_degree", degree_labels, major, sum_counts(tone_counts));
  writer.add_fractions("minor_degree", degree_labels, minor, sum_counts(tone_counts));
}

}  // namespace

void extract_sonority_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  std::vector<Chroma> spans(spans_per_bar * analyzed.bars.size());
  visit_spans<spans_per_bar>(analyzed, [&](std::size_t span, const Note& note, float ticks) {
    spans[span][note.pitch % 12] += ticks;
  });
  extract_beat_sonorities(analyzed, spans, writer);
  extract_chord_shapes(analyzed, writer);
  extract_passage_features(analyzed, spans, writer);
}

}  // namespace genrekit::midi
