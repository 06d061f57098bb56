#include "audio/auto/window.hpp"

#include <cmath>

#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

/// Relative to the window power. Lower levels depend on the codec and on noise.
constexpr float band_floor = 1e-5F;

}  // namespace

AnalysisWindow::AnalysisWindow(std::span<const FrameFeatures> source)
    : frames(source),
      amplitudes(auto_bands.count, frames_per_window),
      cepstrum(cepstrum_size, frames_per_window) {
  assert(source.size() == frames_per_window);
  mel = amplitudes;
  constexpr std::size_t tile = 8;  // Rows are 1 kB apart, so a larger tile would cause cache conflicts.
  for (std::size_t first = 0; first < auto_bands.count; first += tile) {
    for (std::size_t time = 0; time < frames_per_window; ++time) {
      for (std::size_t band = first; band < first + tile; ++band) mel(band, time) = frames[time].mel[band];
    }
  }
  for (const FrameFeatures& frame : frames) power += frame.power / frames_per_window;
  const AffineClamp relative{.scale = 1 / (power + 1e-20F), .offset = band_floor};
  wide_levels = pool_rows(mel, wide_band_count);
  compute_square_roots(amplitudes.values(), mel.values(), relative);
  compute_logs(mel.values(), relative);
  compute_logs(wide_levels.values(), relative);
  mel_deltas = compute_deltas(mel, 2);
  static const Matrix basis = make_dct_basis(0, cepstrum_size, auto_bands.count);
  for (std::size_t order = 0; order < cepstrum_size; ++order) {
    for (std::size_t band = 0; band < auto_bands.count; ++band)
      add_scaled(cepstrum.row(order), basis(order, band), mel.row(band));
  }
}

int get_group_frequency(std::size_t group, std::size_t groups) {
  static const std::vector<Hertz> frequencies = compute_mel_frequencies(auto_bands);
  const std::size_t group_size = auto_bands.count / groups;
  const double hertz =
      (frequencies[group * group_size + 1] + frequencies[(group + 1) * group_size]).value / 2;
  const int unit = hertz < 1000 ? 10 : 100;
  return static_cast<int>(std::lround(hertz / unit)) * unit;
}

Matrix pool_rows(const Matrix& series, std::size_t groups) {
  const std::size_t group_size = series.rows() / groups;
  Matrix means(groups, series.columns());
  for (std::size_t row = 0; row < series.rows(); ++row)
    add_scaled(means.row(row / group_size), 1.0F / group_size, series.row(row));
  return means;
}

Matrix compute_deltas(const Matrix& series, std::size_t lag) {
  const std::size_t count = series.columns() - lag;
  Matrix result = series;
  for (std::size_t row = 0; row < series.rows(); ++row) {
    std::ranges::fill(result.row(row).first(lag), 0);
    add_scaled(result.row(row).last(count), -1, series.row(row).first(count));
  }
  return result;
}

Matrix rectify(Matrix deltas) {
  for (float& delta : deltas.values()) delta = std::max(delta, 0.0F);
  return deltas;
}

Vector average_rows(const Matrix& series, std::size_t first, std::size_t end) {
  Vector means(series.columns());
  for (std::size_t row = first; row < end; ++row) add_scaled(means, 1.0F / (end - first), series.row(row));
  return means;
}

Percentiles::Percentiles(const Matrix& series) : sorted_(series.columns(), pad_to_simd_width(series.rows())) {
  for (std::size_t time = 0; time < series.columns(); ++time) {
    for (std::size_t row = 0; row < series.rows(); ++row) sorted_(time, row) = series(row, time);
  }
  sort_columns(sorted_.view());
}

float compute_mean(std::span<const float> values) {
  static const std::vector<float> ones(frames_per_window, 1);
  return dot(values, std::span(ones).first(values.size())) / static_cast<float>(values.size());
}

float compute_skewness(std::span<const float> centered, float deviation) {
  std::array<float, frames_per_window> storage;
  const std::span<float> squares = std::span(storage).first(centered.size());
  multiply(squares, centered, centered);
  return std::asinh(dot(squares, centered) / (centered.size() * deviation * deviation * deviation));
}

float compute_mean_lag_product(std::span<const float> series, std::size_t lag) {
  const std::size_t count = series.size() - lag;
  return dot(series.first(count), series.last(count)) / static_cast<float>(count);
}

float subtract_mean(std::span<float> values) {
  const float mean = compute_mean(values);
  for (float& value : values) value -= mean;
  return std::sqrt(dot(values, values) / static_cast<float>(values.size()));
}

void normalize_rows(Matrix& series) {
  constexpr float deviation_offset = 0.01F;
  for (std::size_t index = 0; index < series.rows(); ++index) {
    const std::span<float> row = series.row(index);
    const float scale =
        1 / ((subtract_mean(row) + deviation_offset) * std::sqrt(static_cast<float>(row.size())));
    for (float& value : row) value *= scale;
  }
}

}  // namespace genrekit::audio
