#include "audio/auto/frame_features.hpp"

#include <cmath>
#include <cstdint>
#include <numeric>

namespace genrekit::audio {
namespace {

constexpr std::size_t bin_count = pad_to_simd_width(hertz_to_bin(auto_bands.max_frequency.value) + 1);

/// Added to every bin, relative to the frame power, to fill the spectral holes of lossy codecs.
constexpr float bin_floor = 1e-6F;

constexpr std::size_t min_peak_bin = hertz_to_bin(45);
constexpr std::size_t max_peak_bin = hertz_to_bin(2100);
constexpr std::size_t min_treble_bin = hertz_to_bin(200);
constexpr std::size_t subdivisions_per_bin = 32;

const FilterBank& get_mel_filter_bank() {
  static const FilterBank bank(make_mel_filters(auto_bands, bin_count, bin_spacing));
  return bank;
}

/// Returns the FineChroma index of each frequency, at a resolution of `subdivisions_per_bin`.
const std::vector<std::uint8_t>& get_chroma_indices() {
  static const std::vector<std::uint8_t> steps = [] {
    constexpr double lowest_c_hertz = 8.175799;
    constexpr std::size_t octave = FineChroma().size();
    std::vector<std::uint8_t> table((max_peak_bin + 1) * subdivisions_per_bin);
    for (std::size_t subdivision = subdivisions_per_bin; subdivision < table.size(); ++subdivision) {
      const double hertz = (subdivision + 0.5) / subdivisions_per_bin * bin_spacing.value;
      table[subdivision] = std::lround(octave * std::log2(hertz / lowest_c_hertz)) % octave;
    }
    return table;
  }();
  return steps;
}

void add_peaks(std::span<const float> magnitudes, FrameFeatures& features) {
  // Peak picking is branchless, because peak positions are unpredictable.
  std::array<std::uint16_t, max_peak_bin> peaks;
  std::size_t count = 0;
  for (std::size_t bin = min_peak_bin; bin < max_peak_bin; ++bin) {
    peaks[count] = bin;
    count += magnitudes[bin] > std::max(magnitudes[bin - 1], magnitudes[bin + 1]) ? 1 : 0;
  }
  const std::vector<std::uint8_t>& steps = get_chroma_indices();
  for (const std::size_t bin : std::span(peaks).first(count)) {
    const float below = magnitudes[bin - 1];
    const float peak = magnitudes[bin];
    const float above = magnitudes[bin + 1];
    const float offset = 2 * (above - below) / (below + 2 * peak + above);  // Exact for a Hann window.
    const int subdivision = static_cast<int>((static_cast<int>(bin) + offset) * subdivisions_per_bin);
    (bin < min_treble_bin ? features.bass : features.treble)[steps[subdivision]] += peak;
  }
}

}  // namespace

FrameAnalyzer::FrameAnalyzer()
    : spectrum_(make_window(WindowFunction::hann, auto_framing.length), auto_framing.length),
      power_(get_mel_filter_bank().input_size()),
      magnitudes_(long_lag_frames + 1, power_.size()) {}

FrameFeatures FrameAnalyzer::analyze_frame(std::span<const float> samples) {
  FrameFeatures features;
  spectrum_.compute(samples, std::span(power_).first(bin_count));
  get_mel_filter_bank().apply(power_, features.mel);
  features.power = std::reduce(features.mel.begin(), features.mel.end());

  const auto get_past_spectrum = [&](std::size_t lag) {
    return magnitudes_.row((frame_count_ + magnitudes_.rows() - lag) % magnitudes_.rows());
  };
  const std::span<float> current = get_past_spectrum(0);
  compute_square_roots(current, power_, {.scale = 1 / (features.power + 1e-20F), .offset = bin_floor});
  const SpectrumHistory history{current.data(), get_past_spectrum(1).data(),
                                get_past_spectrum(short_lag_frames).data(),
                                get_past_spectrum(long_lag_frames).data()};
  for (std::size_t band = 0; band < octave_band_count; ++band) {
    const auto [first, count] = octave_band_bins[band];
    features.octave_bands[band] = sum_magnitudes({history.current + first, history.previous + first,
                                                  history.short_lag + first, history.long_lag + first},
                                                 count);
  }
  add_peaks(current, features);
  ++frame_count_;
  return features;
}

}  // namespace genrekit::audio
