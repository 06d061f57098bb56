// Timbre features: the spectral envelope and its variation over time.

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr float deviation_offset = 0.05F;

void extract_mfcc_features(const AnalysisWindow& window, FeatureWriter& writer) {
  constexpr std::size_t skewed_orders = 10;
  constexpr std::size_t paired_orders = 8;
  Matrix cepstrum = window.cepstrum;
  Matrix fast = compute_deltas(cepstrum, 1);
  Matrix slow = compute_deltas(cepstrum, 5);
  Matrix deltas = compute_deltas(cepstrum, 2);
  for (std::size_t order = 0; order < cepstrum_size; ++order) {
    const std::span<float> series = cepstrum.row(order);
    writer.add_formatted(compute_mean(series), "timbre.mfcc{}_mean", order);
    const float deviation = subtract_mean(series) + deviation_offset;
    writer.add_formatted(std::log(deviation), "timbre.mfcc{}_spread", order);
    writer.add_formatted(std::log((subtract_mean(fast.row(order)) + deviation_offset) / deviation),
                         "timbre.mfcc{}_fast_change", order);
    writer.add_formatted(std::log((subtract_mean(slow.row(order)) + deviation_offset) / deviation),
                         "timbre.mfcc{}_slow_change", order);
    if (order >= skewed_orders) continue;
    writer.add_formatted(compute_skewness(series, deviation), "timbre.mfcc{}_skew", order);
    const std::span<float> delta = deltas.row(order);
    const float delta_deviation = subtract_mean(delta) + deviation_offset / 10;
    writer.add_formatted(compute_skewness(delta, delta_deviation), "timbre.mfcc{}_change_skew", order);
    for (float& value : delta) value = std::abs(value);
    writer.add_formatted(compute_mean(delta) / delta_deviation, "timbre.mfcc{}_change_evenness", order);
  }
  normalize_rows(cepstrum);
  for (std::size_t low = 0; low < paired_orders; ++low) {
    for (std::size_t high = low + 1; high < paired_orders; ++high) {
      writer.add_formatted(dot(cepstrum.row(low), cepstrum.row(high)), "timbre.mfcc{}_with_mfcc{}", low,
                           high);
    }
  }
}

void extract_spectral_shape_features(const AnalysisWindow& window, FeatureWriter& writer) {
  enum Measure : std::uint8_t { level, brightness, width, flatness };
  constexpr std::array names{"level", "brightness", "width", "flatness"};
  Matrix series(names.size(), frames_per_window);
  Vector total = average_rows(window.amplitudes, 0, auto_bands.count);
  for (std::size_t band = 0; band < auto_bands.count; ++band) {
    const float weight = 1.0F / auto_bands.count;
    add_scaled(series.row(brightness), weight * band, window.amplitudes.row(band));
    add_scaled(series.row(width), weight * band * band, window.amplitudes.row(band));
    add_scaled(series.row(flatness), weight / 2, window.mel.row(band));
  }
  for (std::size_t time = 0; time < frames_per_window; ++time) {
    const float centroid = series(brightness, time) /= total[time];
    series(width, time) = std::sqrt(std::max(series(width, time) / total[time] - centroid * centroid, 0.0F));
    series(level, time) = window.frames[time].power;
  }
  compute_logs(series.row(level), {.scale = 1 / (window.power + 1e-20F), .offset = 1e-4F});
  compute_logs(total, {});
  add_scaled(series.row(flatness), -1, total);
  const Percentiles percentile(series);
  for (std::size_t row = 0; row < names.size(); ++row) {
    writer.add_formatted(percentile(row, 50), "shape.{}_median", names[row]);
    for (const std::size_t percent : {3, 20, 80, 97}) {
      writer.add_formatted(std::log(std::abs(percentile(row, percent) - percentile(row, 50)) + 0.02F),
                           "shape.{}_reach_p{}", names[row], percent);
    }
  }
}

}  // namespace

void extract_timbre_features(const AnalysisWindow& window, FeatureWriter& writer) {
  extract_mfcc_features(window, writer);
  extract_spectral_shape_features(window, writer);
}

}  // namespace genrekit::audio
