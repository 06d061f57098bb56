#include "midi/key.hpp"

#include <cmath>
#include <numeric>

namespace genrekit::midi {
namespace {

constexpr Chroma major_profile{6.35F, 2.23F, 3.48F, 2.33F, 4.38F, 4.09F,
                               2.52F, 5.19F, 2.39F, 3.66F, 2.29F, 2.88F};
constexpr Chroma minor_profile{6.33F, 2.68F, 3.52F, 5.38F, 2.60F, 3.53F,
                               2.54F, 4.75F, 3.98F, 2.69F, 3.34F, 3.17F};

/// Returns `weights` with zero mean and unit norm, or all zeros if they are constant.
Chroma normalize_chroma(Chroma weights) {
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / 12;
  for (float& weight : weights) weight = static_cast<float>(weight - mean);
  const double norm = std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
  for (float& weight : weights) weight = norm > 0 ? static_cast<float>(weight / norm) : 0;
  return weights;
}

}  // namespace

Chroma compute_pitch_class_durations(std::span<const Note> notes) {
  Chroma ticks{};
  for (const Note& note : notes)
    ticks[note.pitch % 12] += static_cast<float>(note.length.value * static_cast<int>(!note.drum));
  return ticks;
}

KeyEstimate detect_key(const Chroma& weights) {
  const Chroma observed = normalize_chroma(weights);
  KeyEstimate best;
  for (const Mode mode : {Mode::major, Mode::minor}) {
    const Chroma profile = normalize_chroma(mode == Mode::major ? major_profile : minor_profile);
    for (std::size_t tonic = 0; tonic < 12; ++tonic) {
      float correlation = 0;
      for (int degree = 0; degree < 12; ++degree)
        correlation += profile[degree] * observed[(tonic + degree) % 12];
      if (correlation > best.correlation) best = {{.tonic = tonic, .mode = mode}, correlation};
    }
  }
  return best;
}

}  // namespace genrekit::midi
