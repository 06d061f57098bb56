// Dynamics features: level distributions per band, attack and decay, and correlations between bands.

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

void extract_level_features(const AnalysisWindow& window, FeatureWriter& writer) {
  const Percentiles percentile(window.wide_levels);
  for (std::size_t band = 0; band < wide_band_count; ++band) {
    const int hertz = get_group_frequency(band, wide_band_count);
    writer.add_formatted(percentile(band, 50), "spectrum.level_{}hz", hertz);
    writer.add_formatted(percentile(band, 95), "spectrum.peak_{}hz", hertz);
    writer.add_formatted(std::log(percentile(band, 95) - percentile(band, 50) + 0.2F), "spectrum.punch_{}hz",
                         hertz);
  }
}

void extract_attack_features(const Matrix& deltas, FeatureWriter& writer) {
  const Percentiles percentile(deltas);
  for (std::size_t band = 0; band < wide_band_count; ++band) {
    const int hertz = get_group_frequency(band, wide_band_count);
    const float interquartile_range = percentile(band, 75) - percentile(band, 25) + 0.1F;
    writer.add_formatted(std::log(interquartile_range), "attack.flutter_{}hz", hertz);
    writer.add_formatted(std::log(std::abs(percentile(band, 97)) + 0.1F), "attack.rise_{}hz", hertz);
    writer.add_formatted(-percentile(band, 50) / interquartile_range, "attack.decay_{}hz", hertz);
  }
}

/// Measures the mean level envelope after the strongest onsets of each register, which separates damped from
/// sustained sounds.
void extract_envelope_features(const AnalysisWindow& window, const Matrix& onset_strength,
                               FeatureWriter& writer) {
  constexpr std::array registers{"bass", "low", "middle", "treble"};
  constexpr std::array<std::size_t, 5> edges{0, 1, 4, 11, wide_band_count};
  constexpr std::size_t lead_frames = 2;
  constexpr std::size_t count = frames_per_window - 12;
  for (std::size_t register_index = 0; register_index < registers.size(); ++register_index) {
    const Vector level = average_rows(window.wide_levels, edges[register_index], edges[register_index + 1]);
    Vector onsets = average_rows(onset_strength, edges[register_index], edges[register_index + 1]);
    const std::span<float> weights = std::span(onsets).subspan(lead_frames, count);
    multiply(weights, weights, weights);
    multiply(weights, weights, weights);
    const float total = compute_mean(weights) * count + 1e-6F;
    const auto get_mean_level = [&](std::size_t delay) {
      return dot(weights, std::span(level).subspan(delay, count)) / total;
    };
    const float rise = std::abs(get_mean_level(lead_frames) - get_mean_level(0)) + 0.1F;
    std::size_t previous_lag = 0;
    for (const std::size_t lag : {1, 2, 4, 6, 9}) {
      writer.add_formatted(
          (get_mean_level(lead_frames + lag) - get_mean_level(lead_frames + previous_lag)) / rise,
          "envelope.{}_slope_{}ms", registers[register_index], frames_to_milliseconds(lag));
      previous_lag = lag;
    }
  }
}

void extract_band_correlations(const Matrix& bands, std::string_view label, FeatureWriter& writer) {
  constexpr std::size_t groups = 12;
  constexpr std::size_t used_groups = groups - 1;  // Low-bitrate codecs switch the highest group on and off.
  Matrix series = pool_rows(bands, groups);
  normalize_rows(series);
  for (std::size_t low = 0; low < used_groups; ++low) {
    for (std::size_t high = low + 1; high < used_groups; ++high) {
      writer.add_formatted(std::atanh(0.95F * dot(series.row(low), series.row(high))),
                           "coupling.{}_{}hz_with_{}hz", label, get_group_frequency(low, groups),
                           get_group_frequency(high, groups));
    }
  }
}

}  // namespace

void extract_dynamics_features(const AnalysisWindow& window, FeatureWriter& writer) {
  const Matrix deltas = compute_deltas(window.wide_levels, 2);
  extract_level_features(window, writer);
  extract_attack_features(deltas, writer);
  extract_envelope_features(window, rectify(deltas), writer);
  extract_band_correlations(window.mel, "level", writer);
  extract_band_correlations(window.mel_deltas, "change", writer);
}

}  // namespace genrekit::audio
