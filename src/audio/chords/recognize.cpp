#include "audio/chords/recognize.hpp"

#include <cmath>
#include <numeric>

#include "audio/chords/chord.hpp"
#include "audio/chords/chroma.hpp"
#include "audio/chords/templates.hpp"
#include "audio/chords/viterbi.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr float likelihood_base = 1.3F;
constexpr double self_transition_probability = 0.999;

// Per-frame log-probability terms.
constexpr float inversion_cost = 0.3F;
constexpr float complex_chord_cost = 0.3F;  // For chords other than major and minor triads, in a noisy frame.
constexpr float key_bonus = 0.2F;           // For the tonic chord; scaled by the affinity for others.
constexpr float silence_bonus = 1;          // For the no-chord state. A rest under 1 s does not end a chord.

constexpr float max_noisiness = 0.2F;  // Clean chords are below 0.08; a band with vocals is near 0.25.

constexpr std::size_t frames_per_block = 256;  // 12 s of frames that use one local key.
constexpr Seconds key_window_radius(45);

constexpr float silence_level = 1e-5F;             // -100 dB: above the dither of 16 bits.
constexpr float relative_silence_level = 0.0032F;  // -50 dB.

/// Zeroes frames far below the loud ones, because whitening amplifies hiss and hum to the level of music.
/// Returns whether any audible frame remains.
bool mute_quiet_frames(Chromagram& chroma) {
  Vector audible = chroma.levels;
  std::erase_if(audible, [](float level) { return !(level >= silence_level); });
  float threshold = silence_level;
  if (!audible.empty()) {
    const auto loud = audible.begin() + static_cast<std::ptrdiff_t>(audible.size() * 9 / 10);
    std::ranges::nth_element(audible, loud);
    threshold = std::max(threshold, *loud * relative_silence_level);
  }
  for (std::size_t frame = 0; frame < chroma.levels.size(); ++frame) {
    if (chroma.levels[frame] >= threshold) continue;
    chroma.levels[frame] = 0;
    std::ranges::fill(chroma.frames.values.row(frame), 0);
  }
  return !audible.empty();
}

/// Returns `value(chord)` for each state.
template <class Value>
Vector map_states(Value value) {
  Vector values;
  for (const std::optional<Chord>& chord : get_chord_states()) values.push_back(value(chord));
  return values;
}

Vector compute_log_priors(const std::optional<Key>& key) {
  return map_states([&](const auto& chord) {
    const float affinity = key && chord ? get_key_affinity(*chord, *key) : 0.5F;
    return key_bonus * affinity - (chord && chord->bass != 0 ? inversion_cost : 0);
  });
}

/// Returns the fraction of the treble chroma outside its four strongest pitch classes. The higher it is, the
/// more likely a fourth note belongs to the melody and not to the chord.
float compute_noisiness(std::span<const float> frame) {
  std::array<float, 4> strongest{};
  float total = 0;
  for (float value : frame.last(12)) {
    total += value;
    for (float& ranked : strongest) {
      const float weaker = std::min(ranked, value);
      ranked = std::max(ranked, value);
      value = weaker;
    }
  }
  return total > 0 ? 1 - std::accumulate(strongest.begin(), strongest.end(), 0.0F) / total : 1;
}

std::optional<Key> estimate_local_key(std::span<const TimedChord> chords, Seconds time) {
  std::vector<TimedChord> nearby;
  auto chord = std::ranges::upper_bound(chords, time - key_window_radius, {}, &TimedChord::end);
  for (; chord != chords.end() && chord->start < time + key_window_radius; ++chord)
    nearby.push_back({std::max(chord->start, time - key_window_radius),
                      std::min(chord->end, time + key_window_radius), chord->chord});
  return estimate_key(nearby);
}

std::vector<TimedChord> to_timed_chords(const std::vector<StateSegment>& path, const Chromagram& chroma) {
  std::vector<TimedChord> chords;
  for (const StateSegment& segment : path) {
    const Seconds start =
        chords.empty() ? Seconds(0) : chroma.frames.hop * (segment.first - 0.5) + chroma.attack_lead;
    if (start >= chroma.length) break;
    if (!chords.empty()) chords.back().end = start;
    chords.push_back({start, chroma.length, get_chord_states()[segment.state]});
  }
  return chords;
}

/// Runs Viterbi decoding with priors from the local key of the chords in `first_pass`.
std::vector<TimedChord> decode_chords(const Chromagram& chroma, std::span<const TimedChord> first_pass) {
  const MatrixView<const float> frames = chroma.frames.values.view();
  const std::size_t states = get_chord_states().size();
  ViterbiDecoder viterbi(
      states, std::log(self_transition_probability / (1 - self_transition_probability) * (states - 1)));
  const Vector is_complex = map_states(
      [](const auto& chord) { return chord && chord->bass == 0 && chord->quality > Quality::min; });
  Vector silence(states);
  silence.front() = silence_bonus;
  Matrix log_likelihoods(frames_per_block, states);
  for (std::size_t first = 0; first < frames.rows; first += frames_per_block) {
    const std::size_t count = std::min(frames_per_block, frames.rows - first);
    const Vector log_priors =
        compute_log_priors(estimate_local_key(first_pass, chroma.frames.hop * (first + count / 2.0)));
    for (std::size_t i = 0; i < count; ++i) {
      std::ranges::copy(log_priors, log_likelihoods.row(i).begin());
      add_scaled(
          log_likelihoods.row(i),
          -complex_chord_cost * std::min(compute_noisiness(frames.row(first + i)) / max_noisiness, 1.0F),
          is_complex);
    }
    add_product_transposed(log_likelihoods.view().slice_rows(0, count), std::log(likelihood_base),
                           frames.slice_rows(first, count), get_chord_templates().view());
    for (std::size_t i = 0; i < count; ++i)
      viterbi.add_frame(chroma.levels[first + i] > 0 ? log_likelihoods.row(i) : silence);
  }
  return to_timed_chords(viterbi.get_best_path(), chroma);
}

}  // namespace

ChordSheet recognize_chords(Chromagram chroma) {
  if (!mute_quiet_frames(chroma))
    return {.chords = {{Seconds(0), chroma.length, std::nullopt}}, .silent = true};
  smooth_with_recurrence(chroma.frames.values.view());
  ChordSheet sheet{.chords = decode_chords(chroma, decode_chords(chroma, {}))};
  sheet.key = estimate_key(sheet.chords);
  if (sheet.key) sheet.tuning = chroma.tuning;
  return sheet;
}

ChordSheet recognize_chords(const BlockReader& read_block) {
  static const PitchBands bands = PitchBands::make_log_frequency(chord_framing);
  return recognize_chords(compute_nnls_chroma(bands, read_block));
}

}  // namespace genrekit::audio
