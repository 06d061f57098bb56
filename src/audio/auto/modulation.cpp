// Amplitude modulation features: the rate and regularity of level changes in each band.

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t modulation_bins = frames_per_window / 2;
constexpr std::size_t groups = 8;

PowerSpectrum make_transform() {
  std::vector<float> weights = make_window(WindowFunction::hann, frames_per_window);
  compute_square_roots(weights, weights,
                       {.scale = 1.0F / frames_per_window});  // The sine window attenuates less data.
  return {weights, frames_per_window};
}

/// Returns the power spectrum of each row of `series`.
Matrix compute_modulation_spectra(Matrix series) {
  thread_local PowerSpectrum transform = make_transform();
  Matrix spectra(series.rows(), modulation_bins);
  for (std::size_t row = 0; row < series.rows(); ++row) {
    subtract_mean(series.row(row));
    transform.compute(series.row(row), spectra.row(row));
  }
  return spectra;
}

int get_period_ms(std::size_t bin) {
  return frames_to_milliseconds(static_cast<double>(frames_per_window) / bin);
}

void extract_modulation_depths(const Matrix& spectra, std::string_view label, FeatureWriter& writer) {
  constexpr std::array<std::size_t, 7> edges{1, 5, 12, 24, 42, 70, modulation_bins};
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
      const float depth = compute_mean(spectra.row(group).subspan(edges[i], edges[i + 1] - edges[i]));
      writer.add_formatted(std::log(depth + 1e-4F), "modulation.{}_{}hz_{}ms", label,
                           get_group_frequency(group, groups), get_period_ms((edges[i] + edges[i + 1]) / 2));
    }
  }
}

/// Measures how concentrated each octave of the modulation spectrum is.
void extract_modulation_regularity(const Matrix& spectra, FeatureWriter& writer) {
  for (std::size_t group = 0; group < groups; ++group) {
    for (const std::size_t first : {4, 8, 16, 32, 64}) {
      const auto octave = spectra.row(group).subspan(first, first);
      const float level = compute_mean(octave) + 1e-3F;
      writer.add_formatted(std::log((compute_mean_lag_product(octave, 0) + 1e-6F) / (level * level)),
                           "modulation.regularity_{}hz_{}ms", get_group_frequency(group, groups),
                           get_period_ms(first * 3 / 2));
    }
  }
}

}  // namespace

void extract_modulation_features(const AnalysisWindow& window, FeatureWriter& writer) {
  // Summed amplitudes follow the drums; individual band levels also follow single notes.
  Matrix envelopes = pool_rows(window.amplitudes, groups);
  for (std::size_t group = 0; group < groups; ++group) {
    const float scale = 1 / compute_mean(envelopes.row(group));
    for (float& value : envelopes.row(group)) value *= scale;
  }
  extract_modulation_depths(compute_modulation_spectra(std::move(envelopes)), "swell", writer);
  extract_modulation_depths(pool_rows(compute_modulation_spectra(window.mel), groups), "movement", writer);
  extract_modulation_regularity(compute_modulation_spectra(pool_rows(window.mel, groups)), writer);
}

}  // namespace genrekit::audio
