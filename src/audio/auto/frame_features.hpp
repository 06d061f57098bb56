#pragma once

// The per-frame features from which the `auto` features are computed.

#include <array>
#include <span>
#include <vector>

#include "audio/filter_bank.hpp"
#include "audio/framer.hpp"
#include "audio/spectrum.hpp"

namespace genrekit::audio {

constexpr Hertz auto_rate(22050);
constexpr Framing auto_framing{.length = 2048, .hop = 512};
constexpr double auto_frame_rate = auto_rate.value / auto_framing.hop;
constexpr Hertz bin_spacing = auto_rate * (1.0 / auto_framing.length);
constexpr std::size_t hertz_to_bin(double hertz) {
  return static_cast<std::size_t>(hertz / bin_spacing.value);
}

/// Higher frequencies are lost at a 16 kHz sample rate or in a 32 kb/s MP3.
constexpr MelBands auto_bands{
    .scale = MelScale::htk, .count = 48, .min_frequency = Hertz(25), .max_frequency = Hertz(7000)};

/// Each band is about an octave wide, which gives enough bins to distinguish partials from noise.
constexpr std::array<int, 8> octave_edges_hertz{40, 160, 320, 640, 1250, 2400, 4200, 6800};
constexpr std::size_t octave_band_count = octave_edges_hertz.size() - 1;

/// Chroma from C in thirds of a semitone, so that the tuning can be estimated afterward.
constexpr std::size_t steps_per_semitone = 3;
using FineChroma = std::array<float, 12 * steps_per_semitone>;

struct FrameFeatures {
  std::array<float, auto_bands.count> mel{};                    ///< Mel band power.
  float power = 0;                                              ///< The sum of `mel`.
  std::array<MagnitudeSums, octave_band_count> octave_bands{};  ///< Sums over the unit-power spectrum.
  FineChroma bass{};                                            ///< Peaks of the unit-power spectrum.
  FineChroma treble{};
};

/// The lags, in frames, of the `short_lag` and `long_lag` spectra of SpectrumHistory.
constexpr std::size_t short_lag_frames = 2;
constexpr std::size_t long_lag_frames = 6;

/// The bin range of each octave band.
constexpr auto octave_band_bins = [] {
  std::array<BinRange, octave_band_count> octave_bands{};
  for (std::size_t band = 0; band < octave_band_count; ++band) {
    const std::size_t below = hertz_to_bin(octave_edges_hertz[band]);
    octave_bands[band] = {below + 1, hertz_to_bin(octave_edges_hertz[band + 1]) - below};
  }
  return octave_bands;
}();

/// Computes the features of consecutive frames of one stream.
class FrameAnalyzer {
 public:
  FrameAnalyzer();
  FrameFeatures analyze_frame(std::span<const float> samples);

 private:
  PowerSpectrum spectrum_;
  std::vector<float> power_;
  Matrix magnitudes_;  ///< Ring buffer of the most recent magnitude spectra.
  std::size_t frame_count_ = 0;
};

}  // namespace genrekit::audio
