// Spectral fine structure: the prominence, duration and frequency modulation of partials.

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

/// Fills `series` with `measure(band, time)`. The first frames have no history inside the window, so they
/// copy later values.
template <class Measure>
void fill_band_series(MatrixView<float> series, Measure measure) {
  for (std::size_t band = 0; band < octave_band_count; ++band) {
    const std::span<float> row = series.row(band);
    for (std::size_t time = long_lag_frames; time < frames_per_window; ++time)
      row[time] = measure(band, time);
    std::copy_n(&row[long_lag_frames], long_lag_frames, row.begin());
  }
}

MatrixView<float> get_measure_rows(Matrix& series, std::size_t measure_index) {
  return series.view().slice_rows(measure_index * octave_band_count, octave_band_count);
}

/// Measures the correlation of tonality with loudness, with itself over time, and between adjacent bands.
void extract_tonality_correlations(const AnalysisWindow& window, Matrix tonal, FeatureWriter& writer) {
  Matrix levels(octave_band_count, frames_per_window);
  fill_band_series(levels.view(), [&](std::size_t band, std::size_t time) {
    return window.frames[time].octave_bands[band].squares * window.frames[time].power;
  });
  compute_logs(levels.values(), {.scale = 1 / (window.power + 1e-20F), .offset = 1e-4F});
  normalize_rows(levels);
  normalize_rows(tonal);
  for (std::size_t band = 0; band < octave_band_count; ++band) {
    const int hertz = octave_edges_hertz[band];
    writer.add_formatted(dot(tonal.row(band), levels.row(band)), "texture.tonal_when_loud_{}hz", hertz);
    for (const std::size_t lag : {2, 6}) {
      writer.add_formatted(frames_per_window * compute_mean_lag_product(tonal.row(band), lag),
                           "texture.tonal_lasting_{}hz_{}ms", hertz, frames_to_milliseconds(lag));
    }
    if (band + 1 == octave_band_count) continue;
    writer.add_formatted(dot(tonal.row(band), tonal.row(band + 1)), "texture.tonal_{}hz_with_{}hz", hertz,
                         octave_edges_hertz[band + 1]);
  }
}

/// Measures the correlation of pitch glides with loudness and onsets, as in scoops and falls.
void extract_inflection_features(const AnalysisWindow& window, const Matrix& falls, std::size_t first_row,
                                 FeatureWriter& writer) {
  struct Register {
    const char* name;
    std::size_t first_octave, end_octave, first_band, end_band;
  };
  constexpr std::array<Register, 3> registers{
      {{"low", 1, 3, 4, 14}, {"middle", 2, 5, 9, 30}, {"high", 4, 7, 22, 44}}};
  enum Row : std::uint8_t { fall, slide, level, onset, row_count };
  for (const auto& [name, first_octave, end_octave, first_band, end_band] : registers) {
    Matrix series(row_count, frames_per_window);
    add_scaled(series.row(fall), std::sqrt(frames_per_window),
               average_rows(falls, first_row + first_octave, first_row + end_octave));
    std::ranges::transform(series.row(fall), series.row(slide).begin(),
                           [](float value) { return std::abs(value); });
    add_scaled(series.row(level), 1, average_rows(window.mel, first_band, end_band));
    add_scaled(series.row(onset), 1, average_rows(window.mel_deltas, first_band, end_band));
    normalize_rows(series);
    writer.add_formatted(dot(series.row(fall), series.row(level)), "glide.{}_falls_when_loud", name);
    writer.add_formatted(dot(series.row(fall), series.row(onset)), "glide.{}_falls_at_onsets", name);
    writer.add_formatted(dot(series.row(slide), series.row(level)), "glide.{}_slides_when_loud", name);
    writer.add_formatted(dot(series.row(slide), series.row(onset)), "glide.{}_slides_at_onsets", name);
  }
}

}  // namespace

void extract_texture_features(const AnalysisWindow& window, FeatureWriter& writer) {
  enum Measure : std::uint8_t { peakiness, crest, flux, turnover };
  constexpr std::array names{"peakiness", "crest", "flux", "turnover"};
  const auto sums = [&](std::size_t band, std::size_t time) -> const MagnitudeSums& {
    return window.frames[time].octave_bands[band];
  };
  const auto make_cosine_distance = [&](float MagnitudeSums::* product, std::size_t lag) {
    return [=](std::size_t band, std::size_t time) {
      const MagnitudeSums& current = sums(band, time);
      return 1 - current.*product / std::sqrt(current.squares * sums(band, time - lag).squares);
    };
  };
  const auto make_relative_variance = [&](float MagnitudeSums::* values, float MagnitudeSums::* squares) {
    return [=](std::size_t band, std::size_t time) {
      const MagnitudeSums& current = sums(band, time);
      return static_cast<int>(octave_band_bins[band].count) * current.*squares /
                 (current.*values * current.*values) -
             1;
    };
  };
  Matrix series(names.size() * octave_band_count, frames_per_window);
  fill_band_series(get_measure_rows(series, peakiness),
                   make_relative_variance(&MagnitudeSums::magnitudes, &MagnitudeSums::squares));
  fill_band_series(get_measure_rows(series, crest),
                   make_relative_variance(&MagnitudeSums::squares, &MagnitudeSums::fourth_powers));
  fill_band_series(get_measure_rows(series, flux),
                   make_cosine_distance(&MagnitudeSums::short_lag_products, short_lag_frames));
  fill_band_series(get_measure_rows(series, turnover),
                   make_cosine_distance(&MagnitudeSums::long_lag_products, long_lag_frames));
  compute_logs(series.values(), {.offset = 0.01F, .floor = 0.01F});
  const Percentiles percentile(series);
  for (std::size_t row = 0; row < series.rows(); ++row) {
    const char* name = names[row / octave_band_count];
    const int hertz = octave_edges_hertz[row % octave_band_count];
    writer.add_formatted((percentile(row, 30) + percentile(row, 50) + percentile(row, 70)) / 3,
                         "texture.{}_{}hz_usual", name, hertz);
    writer.add_formatted(percentile(row, 50) - percentile(row, 8), "texture.{}_{}hz_dips", name, hertz);
    writer.add_formatted(percentile(row, 92) - percentile(row, 50), "texture.{}_{}hz_peaks", name, hertz);
  }
  const auto tonal = series.values().subspan(peakiness * octave_band_count * frames_per_window,
                                             octave_band_count * frames_per_window);
  extract_tonality_correlations(
      window, Matrix(octave_band_count, frames_per_window, {tonal.begin(), tonal.end()}), writer);
}

// When partials glide, the time derivative of the spectrum correlates with its frequency derivative, as in
// optical flow. Voices, violins and horns glide; pianos and drums do not.
void extract_glide_features(const AnalysisWindow& window, FeatureWriter& writer) {
  enum Measure : std::uint8_t { speed, falling };
  constexpr float epsilon = 1e-9F;
  Matrix series(2 * octave_band_count, frames_per_window);
  fill_band_series(get_measure_rows(series, speed), [&](std::size_t band, std::size_t time) {
    const MagnitudeSums& sums = window.frames[time].octave_bands[band];
    return std::abs(sums.change_slope) / (sums.slopes + epsilon);
  });
  fill_band_series(get_measure_rows(series, falling), [&](std::size_t band, std::size_t time) {
    const MagnitudeSums& sums = window.frames[time].octave_bands[band];
    return sums.change_slope / std::sqrt((sums.slopes + epsilon) * (sums.changes + epsilon));
  });
  const Percentiles percentile(series);
  normalize_rows(series);
  for (std::size_t band = 0; band < octave_band_count; ++band) {
    const int hertz = octave_edges_hertz[band];
    const std::size_t row = falling * octave_band_count + band;
    writer.add_formatted(std::log(percentile(band, 50) + 1e-3F), "glide.usual_speed_{}hz", hertz);
    writer.add_formatted(std::log(percentile(band, 92) + 1e-3F), "glide.top_speed_{}hz", hertz);
    writer.add_formatted(-percentile(row, 8), "glide.upward_{}hz", hertz);
    writer.add_formatted(percentile(row, 92), "glide.downward_{}hz", hertz);
    writer.add_formatted(percentile(row, 50), "glide.sag_{}hz", hertz);
    // Vibrato reverses direction within 100 ms; speech and portamento do not.
    for (const std::size_t lag : {1, 2, 4}) {
      writer.add_formatted(frames_per_window * compute_mean_lag_product(series.row(row), lag),
                           "glide.lasting_{}hz_{}ms", hertz, frames_to_milliseconds(lag));
    }
    for (std::size_t gap = 1; gap <= 2 && band + gap < octave_band_count; ++gap) {
      writer.add_formatted(dot(series.row(row), series.row(row + gap)), "glide.{}hz_with_{}hz", hertz,
                           octave_edges_hertz[band + gap]);
    }
  }
  extract_inflection_features(window, series, falling * octave_band_count, writer);
}

}  // namespace genrekit::audio
