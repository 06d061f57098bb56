#include "support/strum.hpp"

#include <cmath>
#include <numbers>

namespace genrekit::test {
namespace {

/// Adds a damped sine through a recurrence, which is fast even without optimization.
void add_partial(std::span<float> samples, double amplitude, double radians_per_sample) {
  const double decay = std::exp(-1.0 / static_cast<double>(samples.size()));
  const double feedback = 2 * decay * std::cos(radians_per_sample);
  double previous = 0;
  double next = amplitude * std::sin(radians_per_sample);
  for (float *sample = samples.data(), *end = sample + samples.size(); sample != end; ++sample) {
    *sample += static_cast<float>(previous);
    const double following = feedback * next - decay * decay * previous;
    previous = next;
    next = following;
  }
}

}  // namespace

Waveform synthesize_chords(const std::vector<Voicing>& chords, Seconds chord_duration, double tuning,
                           Hertz rate) {
  const auto length = static_cast<std::size_t>(chord_duration.value * rate.value);
  Waveform sound{std::vector<float>(chords.size() * length), rate};
  for (std::size_t index = 0; index < chords.size(); ++index) {
    for (const int pitch : chords[index]) {
      const double radians = 2 * std::numbers::pi * 440 * std::exp2((pitch + tuning - 69) / 12) / rate.value;
      for (int harmonic = 1; harmonic <= 5 && harmonic * radians < std::numbers::pi; ++harmonic)
        add_partial(std::span(sound.samples).subspan(index * length, length), 0.08 / harmonic,
                    harmonic * radians);
    }
  }
  return sound;
}

std::vector<Voicing> make_turnaround(int semitones) {
  std::vector<Voicing> chords{{36, 60, 64, 67}, {45, 60, 64, 69}, {41, 60, 65, 69}, {43, 59, 62, 65, 67}};
  for (Voicing& chord : chords) {
    for (int& pitch : chord) pitch += semitones;
  }
  return chords;
}

}  // namespace genrekit::test
