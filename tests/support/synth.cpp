#include "support/synth.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "core/random.hpp"

namespace genrekit::test {
namespace {

constexpr int loop_beats = 16;

struct Voice {
  int harmonics = 1;
  double attack_seconds = 0.005;
  double decay_seconds = 1;
  double drive = 0.1;  ///< Above 1 it distorts.
  double gain = 1;
};

struct Drum {
  double hertz = 0;
  double noise = 0;  ///< The fraction that is noise.
  double decay_seconds = 0;
  double gain = 0;
};
constexpr Drum kick{.hertz = 60, .noise = 0.01, .decay_seconds = 0.08, .gain = 2};
constexpr Drum snare{.hertz = 190, .noise = 0.7, .decay_seconds = 0.06, .gain = 1.2};
constexpr Drum hat{.hertz = 0, .noise = 1, .decay_seconds = 0.02, .gain = 0.4};

/// A circular sample buffer to which notes are added.
class Loop {
 public:
  Loop(Hertz rate, double beats_per_minute)
      : rate_(rate.value), beat_(60 * rate_ / beats_per_minute), samples_(std::lround(loop_beats * beat_)) {}

  void add_note(const Voice& voice, int pitch, Beats start, Beats length) {
    constexpr std::size_t table_size = 1024;
    std::array<double, table_size> cycle{};
    for (std::size_t i = 0; i < table_size; ++i) {
      double sum = 0;
      for (int harmonic = 1; harmonic <= voice.harmonics; ++harmonic) {
        sum += std::sin(2 * std::numbers::pi * harmonic * i / table_size) / harmonic;
      }
      cycle[i] = voice.gain * std::tanh(voice.drive * sum) / std::tanh(voice.drive);
    }
    const double step = 440 * std::exp2((pitch - 69) / 12.0) / rate_ * table_size;
    const auto count = static_cast<std::size_t>(length.value * beat_);
    const double attack = voice.attack_seconds * rate_;
    const double* wave = cycle.data();
    add_samples(start, count, voice.decay_seconds, [&](std::size_t i) {
      const double edge = (i < count - i ? i : count - i) / attack;
      return (edge < 1 ? edge : 1) * wave[static_cast<std::size_t>(i * step) % table_size];
    });
  }

  void add_drum_hit(const Drum& drum, Beats start, Random& random) {
    add_samples(start, std::lround(5 * drum.decay_seconds * rate_), drum.decay_seconds, [&](std::size_t i) {
      const double tone = std::sin(2 * std::numbers::pi * drum.hertz * i / rate_);
      return drum.gain * ((1 - drum.noise) * tone + drum.noise * (2 * random.uniform() - 1));
    });
  }

  [[nodiscard]] std::vector<float> render_samples(std::size_t count) const {
    float peak = 0;
    for (const float value : samples_) peak = std::max(peak, std::abs(value));
    std::vector<float> normalized = samples_;
    for (float& value : normalized) value *= 0.7F / peak;
    std::vector<float> result;
    while (result.size() < count) result.insert(result.end(), normalized.begin(), normalized.end());
    result.resize(count);
    return result;
  }

 private:
  template <class Wave>
  void add_samples(Beats start, std::size_t count, double decay_seconds, Wave wave) {
    const double decay = std::exp(-1 / (decay_seconds * rate_));
    const auto first = static_cast<std::size_t>(start.value * beat_);
    const std::size_t size = samples_.size();
    float* output = samples_.data();
    double level = 1;
    for (std::size_t i = 0; i < count; ++i, level *= decay) output[(first + i) % size] += level * wave(i);
  }

  double rate_;
  double beat_;  ///< In samples.
  std::vector<float> samples_;
};

void add_beat(Style style, int beat, int root, Loop& loop, Random& random) {
  const Beats now(beat);
  const auto pentatonic = [&] { return std::array{0, 2, 4, 7, 9}[random.uniform_index(5)]; };
  if (style == Style::ambient && beat % 4 == 0) {
    constexpr Voice pad{.harmonics = 10, .attack_seconds = 0.6, .decay_seconds = 20};
    for (const int interval : {0, 12, 19, 28}) loop.add_note(pad, root + interval, now, Beats(4.5));
  } else if (style == Style::dance) {
    loop.add_drum_hit(kick, now, random);
    loop.add_drum_hit(hat, now + Beats(0.5), random);
    loop.add_note({.harmonics = 6, .decay_seconds = 0.1, .gain = 0.5}, root - 5, now + Beats(0.5),
                  Beats(0.4));
  } else if (style == Style::rock) {
    constexpr Voice guitar{.harmonics = 8, .decay_seconds = 2, .drive = 6, .gain = 0.4};
    loop.add_drum_hit(beat % 2 == 0 ? kick : snare, now, random);
    for (const int interval : {0, 7}) loop.add_note(guitar, root + interval, now, Beats(1));
  } else if (style == Style::swing) {
    constexpr Voice string{.harmonics = 5, .decay_seconds = 0.15};
    loop.add_note({.harmonics = 2, .decay_seconds = 0.3}, root + pentatonic(), now, Beats(1));
    loop.add_note(string, root + 24 + pentatonic(), now, Beats(0.6));
    loop.add_note(string, root + 24 + pentatonic(), now + Beats(2 / 3.0), Beats(0.3));
  }
}

template <class Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

std::string_view to_string(Style style) {
  constexpr std::array<std::string_view, all_styles.size()> names{"ambient", "dance", "rock", "swing"};
  return names.at(static_cast<std::size_t>(style));
}

Waveform synthesize_music(Style style, std::uint64_t seed, Seconds length, Hertz rate) {
  constexpr std::array<double, all_styles.size()> min_tempos{72, 122, 100, 140};
  Random random(seed, static_cast<std::uint64_t>(style));
  Loop loop(rate, min_tempos.at(static_cast<std::size_t>(style)) + 12 * random.uniform());
  const int key = 40 + static_cast<int>(random.uniform_index(8));
  int root = key;
  for (int beat = 0; beat < loop_beats; ++beat) {
    if (beat % 4 == 0) root = key + std::array{0, 2, 5, 7}[random.uniform_index(4)];
    add_beat(style, beat, root, loop, random);
  }
  return {loop.render_samples(std::lround(length.value * rate.value)), rate};
}

std::string encode_wav(const Waveform& sound, WavEncoding encoding) {
  const bool floats = encoding == WavEncoding::float32;
  const std::size_t width = floats ? 4 : 2;
  const std::size_t count = sound.samples.size();
  std::string bytes = "RIFF";
  append_number<std::uint32_t>(bytes, 36 + count * width);
  bytes += "WAVEfmt ";
  append_number<std::uint32_t>(bytes, 16);
  append_number<std::uint16_t>(bytes, floats ? 3 : 1);
  append_number<std::uint16_t>(bytes, sound.channel_count);
  append_number<std::uint32_t>(bytes, sound.sample_rate.value);
  append_number<std::uint32_t>(bytes, sound.sample_rate.value * sound.channel_count * width);
  append_number<std::uint16_t>(bytes, sound.channel_count * width);
  append_number<std::uint16_t>(bytes, 8 * width);
  bytes += "data";
  append_number<std::uint32_t>(bytes, count * width);
  const float* input = sound.samples.data();
  if (floats) return bytes + std::string(reinterpret_cast<const char*>(input), count * width);
  std::vector<std::int16_t> pcm(count);
  std::int16_t* output = pcm.data();
  for (std::size_t i = 0; i < count; ++i) output[i] = static_cast<std::int16_t>(std::lrint(input[i] * 32767));
  return bytes + std::string(reinterpret_cast<const char*>(pcm.data()), count * width);
}

}  // namespace genrekit::test
