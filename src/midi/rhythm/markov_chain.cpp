#include "midi/rhythm/markov_chain.hpp"

#include <cassert>

#include "core/error.hpp"
#include "midi/general_midi.hpp"
#include "midi/onsets.hpp"
#include "midi/rhythm/values.hpp"

namespace genrekit::midi {
namespace {

/// Hits within 1/16 of a beat form one stroke: 31 ms at 120 BPM, which includes a flam.
constexpr std::int64_t stroke_division = 16;

enum class Intensity : std::uint8_t { unmarked, soft, even, accented };
constexpr std::array<std::string_view, 4> intensity_suffixes{"", ".soft", ".even", ".accented"};

enum class Voice : std::uint8_t { unmarked, kick, snare, kick_and_snare, cymbal, percussion };
constexpr std::array<std::string_view, 6> voice_suffixes{"",        ".kick",      ".snare", ".kick_and_snare",
                                                         ".cymbal", ".percussion"};

std::size_t encode_state(std::size_t value, Intensity intensity, Voice voice) {
  const std::size_t attributes =
      static_cast<std::size_t>(voice) * intensity_suffixes.size() + static_cast<std::size_t>(intensity);
  return attributes * rhythm_value_count + value;
}

Intensity classify_intensity(double velocity, double mean_velocity) {
  constexpr double margin = 0.1;
  if (velocity < mean_velocity * (1 - margin)) return Intensity::soft;
  return velocity > mean_velocity * (1 + margin) ? Intensity::accented : Intensity::even;
}

Voice classify_voice(const Score& score, std::span<const std::uint32_t> hits) {
  bool kick = false;
  bool snare = false;
  bool cymbal = false;
  for (const std::uint32_t hit : hits) {
    const DrumType drum = get_drum_type(score.notes[hit].pitch);
    kick |= drum == DrumType::kick;
    snare |= is_backbeat(drum);
    cymbal |= drum >= DrumType::closed_hat && drum <= DrumType::crash;
  }
  if (kick) return snare ? Voice::kick_and_snare : Voice::kick;
  if (snare) return Voice::snare;
  return cymbal ? Voice::cymbal : Voice::percussion;
}

}  // namespace

const std::vector<std::string>& get_rhythm_state_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const std::string_view voice : voice_suffixes) {
      for (const std::string_view intensity : intensity_suffixes) {
        for (const RhythmValue& value : get_rhythm_values())
          all.push_back(value.name().append(voice).append(intensity));
      }
    }
    return all;
  }();
  return names;
}

Tokens count_rhythm_transitions(const Score& score, const MarkovChainSettings& settings) {
  assert(settings.order >= 1 && (settings.order + 1) * rhythm_state_bits <= 64);
  if (score.notes.empty()) throw NoPrediction(Status::silent, "has no notes");
  const NoteIndices hits = select_drum_notes(score.notes);
  if (hits.empty()) throw NoPrediction(Status::not_applicable, "has no drums");
  const auto strokes = find_onsets(score.notes, hits, Ticks(score.resolution.value / stroke_division));
  if (strokes.size() < settings.order + 2) {
    throw NoPrediction(Status::not_applicable,
                       "has too few drum strokes for a rhythm: {}, and at least {} are needed",
                       strokes.size(), settings.order + 2);
  }
  double mean_velocity = 0;
  for (const Onset& stroke : strokes) mean_velocity += stroke.velocity;
  mean_velocity /= static_cast<double>(strokes.size());

  const std::uint64_t path_mask = ~std::uint64_t{0} >> (64 - (settings.order + 1) * rhythm_state_bits);
  std::vector<std::uint64_t> paths;
  paths.reserve(strokes.size());
  std::uint64_t path = 0;
  std::span<const std::uint32_t> remaining = hits;
  for (std::size_t i = 0; i + 1 < strokes.size(); ++i) {
    const Onset& stroke = strokes[i];
    const std::size_t state = encode_state(
        find_nearest_rhythm_value(score.to_beats(strokes[i + 1].start - stroke.start)),
        settings.intensity ? classify_intensity(stroke.velocity, mean_velocity) : Intensity::unmarked,
        settings.instruments ? classify_voice(score, remaining.first(stroke.size)) : Voice::unmarked);
    remaining = remaining.subspan(stroke.size);
    path = (path << rhythm_state_bits | (state + 1)) & path_mask;
    if (i >= settings.order) paths.push_back(path);
  }
  return count_tokens(std::move(paths));
}

}  // namespace genrekit::midi
