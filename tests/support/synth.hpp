#pragma once

// Synthesizes music and encodes it as WAV.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace genrekit::test {

/// Slow soft chords; a fast kick drum and hi-hats; distorted fifths with a backbeat; swung plucked notes.
enum class Style : std::uint8_t { ambient, dance, rock, swing };
inline constexpr std::array all_styles{Style::ambient, Style::dance, Style::rock, Style::swing};

std::string_view to_string(Style style);

struct Waveform {
  std::vector<float> samples;  ///< Channels are interleaved.
  Hertz sample_rate{22050};
  int channel_count = 1;
};

/// Returns mono audio with a peak of 0.7. `seed` selects the key, tempo and notes of a four-bar loop.
Waveform synthesize_music(Style style, std::uint64_t seed, Seconds length, Hertz rate = Hertz(22050));

enum class WavEncoding : std::uint8_t { pcm16, float32 };

/// Returns the bytes of a WAV file.
std::string encode_wav(const Waveform& sound, WavEncoding encoding = WavEncoding::pcm16);

}  // namespace genrekit::test
