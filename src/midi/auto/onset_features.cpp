#include "midi/auto/onset_features.hpp"

#include <algorithm>
#include <bit>

#include "midi/note_values.hpp"

namespace genrekit::midi {
namespace {

constexpr Ticks max_gap = beat * 8;  // A longer gap is a rest.

/// Lookup table of `find_nearest_note_value` for gaps up to a whole note.
const auto note_value_by_gap = [] {
  std::array<std::uint8_t, 4 * beat.value + 1> table{};
  for (std::size_t gap = 0; gap < table.size(); ++gap)
    table[gap] =
        static_cast<std::uint8_t>(find_nearest_note_value(Beats(static_cast<double>(gap) / beat.value)));
  return table;
}();

/// Measures how often the current n-gram of melodic intervals has occurred recently.
class NgramRecurrence {
 public:
  /// `steps` is the n-gram length, at most 8.
  explicit NgramRecurrence(unsigned steps) : shift_(64 - 8 * steps) {}

  void add(int step) {
    history_ = history_ << 8U | static_cast<std::uint8_t>(step + 128);
    const std::uint64_t ngram = history_ << shift_;
    std::uint64_t& cached = recent_[(ngram >> shift_) * 0x9E3779B97F4A7C15ULL >> 55U];
    matches_.add(cached == ngram ? 1 : 0);
    cached = ngram;
  }
  [[nodiscard]] double get_match_rate() const { return matches_.get_smoothed_mean(0.5); }

 private:
  unsigned shift_;
  std::uint64_t history_ = 0;
  std::array<std::uint64_t, 512> recent_{};
  RunningMoments matches_;
};

}  // namespace

std::vector<OnsetMask> compute_bar_masks(const AnalyzedScore& analyzed, Line line) {
  std::vector<OnsetMask> masks(analyzed.bars.size());
  for (const Onset& onset : line)
    masks[analyzed.get_position(onset).bar] |= 1U << analyzed.get_position(onset).slot;
  return masks;
}

double count_active_bars(std::span<const OnsetMask> masks) {
  return static_cast<double>(std::ssize(masks) - std::ranges::count(masks, 0));
}

double compute_jaccard_similarity(std::span<const OnsetMask> first, std::span<const OnsetMask> second) {
  int both = 1;  // Smoothing: the result is 0.5 if no bar can be compared.
  int either = 2;
  for (std::size_t bar = 0; bar < std::min(first.size(), second.size()); ++bar) {
    if (first[bar] == 0 || second[bar] == 0) continue;
    both += std::popcount<OnsetMask>(first[bar] & second[bar]);
    either += std::popcount<OnsetMask>(first[bar] | second[bar]);
  }
  return divide_or_zero(both, either);
}

void extract_repetition_features(std::span<const OnsetMask> masks, std::string_view prefix,
                                 FeatureWriter& writer) {
  const auto get_lag_similarity = [&](std::size_t bars) {
    return compute_jaccard_similarity(masks, masks.subspan(std::min(bars, masks.size())));
  };
  writer.add(prefix, "repeats_after_1_bar", get_lag_similarity(1));
  writer.add(prefix, "repeats_after_2_bars", get_lag_similarity(2));
  writer.add(prefix, "repeats_after_4_bars", get_lag_similarity(4));
}

void extract_note_value_features(Line line, FeatureWriter& writer) {
  Counts<note_values.size()> values{};
  for (std::size_t index = 1; index < line.size(); ++index) {
    const Ticks gap = line[index].start - line[index - 1].start;
    if (gap <= max_gap) ++values[note_value_by_gap[std::min(gap, beat * 4).value]];
  }
  const double total = sum_counts(values);
  for (std::size_t value = 0; value < values.size(); ++value)
    writer.add("value", note_values[value].name, std::sqrt(divide_or_zero(values[value], total)));
  writer.add("value_variety", compute_entropy(values));
}

void extract_position_features(const AnalyzedScore& analyzed, Line line, FeatureWriter& writer) {
  Counts<slot_count> slots{};
  for (const Onset& onset : line) ++slots[analyzed.get_position(onset).slot];
  writer.add_fractions("at", slot_labels, slots, count_active_bars(compute_bar_masks(analyzed, line)));
}

void extract_timing_features(const AnalyzedScore& analyzed, Line line, FeatureWriter& writer) {
  Counts<4> in_beat{};
  RunningMoments legato;
  RunningMoments contrast;
  RunningMoments seconds;
  RunningMoments velocity;
  double staccato = 0;
  double syncopated = 0;
  double rests = 0;
  Ticks last_gap = beat;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const Onset& onset = line[index];
    const NotePosition& position = analyzed.get_position(onset);
    ++in_beat[position.slot % 4];
    velocity.add(onset.velocity);
    if (index + 1 == line.size()) break;
    const Ticks gap = line[index + 1].start - onset.start;
    rests += gap - onset.length >= beat ? 1 : 0;
    if (gap > max_gap) continue;
    const double articulation = std::min(1.25, to_beats(onset.length) / to_beats(gap));
    legato.add(articulation);
    staccato += articulation < 0.5 ? 1 : 0;
    // Syncopation: an off-beat onset with no onset on the next beat.
    const Ticks past_beat = sixteenth * (5 - position.slot % 4) - anticipation;
    syncopated += (position.slot % 4 != 0) & (gap > past_beat);
    contrast.add(std::abs(to_beats(gap - last_gap)) / to_beats(gap + last_gap));
    seconds.add(to_beats(std::min(gap, beat * 2)) * analyzed.bars[position.bar].beat_length.value);
    last_gap = gap;
  }
  const std::vector<OnsetMask> masks = compute_bar_masks(analyzed, line);
  const double active_bars = count_active_bars(masks);
  const auto onsets = static_cast<double>(line.size());

  writer.add_fraction("on_beat", in_beat[0], onsets);
  writer.add_fraction("off_beat", in_beat[2], onsets);
  writer.add_fraction("off_sixteenths", in_beat[1] + in_beat[3], onsets);
  extract_repetition_features(masks, "rhythm", writer);
  writer.add("presence", active_bars / analyzed.bar_count());
  writer.add_rate("onsets_per_bar", onsets, active_bars);
  writer.add("onsets_per_second", -std::log(seconds.get_smoothed_mean(0.4)));
  writer.add("legato", legato.get_smoothed_mean(0.8));
  writer.add("articulation_spread", legato.deviation());
  writer.add_fraction("staccato", staccato, onsets);
  writer.add_fraction("syncopation", syncopated, onsets);
  writer.add_fraction("rests", rests, onsets);
  writer.add("length_contrast", contrast.mean());
  writer.add("velocity", velocity.get_smoothed_mean(90));
  writer.add("velocity_spread", std::sqrt(velocity.deviation()));
}

void extract_contour_features(const AnalyzedScore& analyzed, Line line, std::uint8_t Onset::* voice,
                              FeatureWriter& writer) {
  Counts<14> intervals{};  // 0 to 12 semitones, then all wider intervals.
  Counts<12> degrees{};
  RunningMoments pitches;
  RunningMoments distances;
  NgramRecurrence short_ngrams(3);
  NgramRecurrence long_ngrams(8);
  double rising = 0;
  double turns = 0;
  double returns = 0;
  double runs = 0;
  double repeats = 0;
  int last_step = 0;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const int pitch = line[index].*voice;
    pitches.add(pitch);
    ++degrees[analyzed.key.get_degree(pitch)];
    if (index == 0) continue;
    const int step = pitch - line[index - 1].*voice;
    const int distance = std::min(std::abs(step), 13);
    ++intervals[distance];
    distances.add(distance);
    short_ngrams.add(step);
    long_ngrams.add(step);
    const int product = step * last_step;
    rising += step > 0;
    turns += product < 0;
    returns += (step != 0) & (step == -last_step);
    runs += (product > 0) & (product <= 4);
    repeats += (step | last_step) == 0;
    last_step = step;
  }
  const double steps = distances.count();
  writer.add_fractions("moves_by", interval_names, std::span(intervals).first(12), steps);
  writer.add_fraction("moves_by_octave", intervals[12], steps);
  writer.add_fraction("moves_beyond_octave", intervals[13], steps);
  writer.add_fractions("degree", degree_labels, degrees);
  writer.add("height", pitches.get_smoothed_mean(60));
  writer.add("range", std::sqrt(pitches.deviation()));
  writer.add("mean_interval", distances.mean());
  writer.add("interval_variety", compute_entropy(intervals));
  writer.add("pitch_variety", compute_entropy(degrees));
  writer.add("rising", divide_or_zero(rising + 0.5, steps - intervals[0] + 1));
  writer.add_fraction("turns", turns, steps);
  writer.add_fraction("neighbour_notes", returns, steps);
  writer.add_fraction("scale_runs", runs, steps);
  writer.add_fraction("repeated_notes", repeats, steps);
  writer.add("short_figures_recur", short_ngrams.get_match_rate());
  writer.add("long_figures_recur", long_ngrams.get_match_rate());
}

}  // namespace genrekit::midi
