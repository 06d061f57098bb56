#include <algorithm>

#include "midi/auto/families.hpp"

namespace genrekit::midi {
namespace {

/// Hashes a small integer to 64 bits. The sum of these hashes identifies a bar regardless of note order.
std::uint64_t mix_bits(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15ULL;
  return (number ^ number >> 32U) * 0xBF58476D1CE4E5B9ULL;
}

/// Repetition statistics of a sequence of bars.
struct BarRepetition {
  double bars = 0;
  double distinct = 0;
  double max_count = 0;  ///< Occurrences of the most frequent bar.
  double looped = 0;     ///< Bars equal to the bar four earlier.

  explicit BarRepetition(std::vector<std::uint64_t> hashes) : bars(static_cast<double>(hashes.size())) {
    for (std::size_t bar = 4; bar < hashes.size(); ++bar) looped += hashes[bar] == hashes[bar - 4] ? 1 : 0;
    const Tokens counted = count_tokens(std::move(hashes));
    distinct = static_cast<double>(counted.keys.size());
    for (const float count : counted.counts) max_count = std::max<double>(max_count, count);
  }
};

void write_repetition(std::string_view prefix, const BarRepetition& repetition, FeatureWriter& writer) {
  writer.add(prefix, "distinct_bars", std::log(repetition.distinct + 1));
  writer.add(prefix, "new_bars", std::sqrt((repetition.distinct + 0.3) / (repetition.bars + 1)));
  writer.add(prefix, "commonest_bar", std::sqrt((repetition.max_count + 0.2) / (repetition.bars + 1)));
  writer.add(prefix, "four_bar_loop", (repetition.looped + 0.3) / (repetition.bars + 1));
}

/// Returns one hash per bar in which `line` plays. `content` distinguishes onsets in the same slot.
template <class Content>
std::vector<std::uint64_t> hash_bars(const AnalyzedScore& analyzed, Line line, Content content) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(std::min(line.size(), analyzed.bars.size()));
  std::size_t next_bar = 0;
  for (const Onset& onset : line) {
    const NotePosition& position = analyzed.get_position(onset);
    if (position.bar >= next_bar) hashes.push_back(0);
    next_bar = position.bar + 1;
    hashes.back() += mix_bits(content(onset) * slot_count + position.slot);
  }
  return hashes;
}

}  // namespace

void extract_loop_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  const auto tones = [](const Onset& onset) -> std::uint64_t { return onset.pitch_classes; };
  const auto ignore_pitch = [](const Onset& /*onset*/) -> std::uint64_t { return 0; };
  writer.set_family("loops");
  write_repetition("melody", BarRepetition(hash_bars(analyzed, analyzed.melody, tones)), writer);
  write_repetition("bass", BarRepetition(hash_bars(analyzed, analyzed.bass, tones)), writer);
  write_repetition("chords", BarRepetition(hash_bars(analyzed, analyzed.chords, tones)), writer);
  write_repetition("drums", BarRepetition(hash_bars(analyzed, analyzed.drums, tones)), writer);
  write_repetition("bass_rhythm", BarRepetition(hash_bars(analyzed, analyzed.bass, ignore_pitch)), writer);
  write_repetition("ensemble", BarRepetition(hash_bars(analyzed, analyzed.pitched, tones)), writer);
}

}  // namespace genrekit::midi
