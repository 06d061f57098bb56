#pragma once

// A window of a few seconds of frames, with the representations that several feature families share.

#include <span>

#include "audio/auto/frame_features.hpp"
#include "core/feature_writer.hpp"
#include "core/features.hpp"

namespace genrekit::audio {

constexpr std::size_t frames_per_window = 256;  ///< 5.9 s: two bars at a slow tempo.
constexpr std::size_t wide_band_count = 16;
constexpr std::size_t cepstrum_size = 20;

/// Each matrix has one row per band or coefficient and one column per frame. Levels are natural logarithms of
/// power relative to the window mean, which makes them gain-invariant.
struct AnalysisWindow {
  explicit AnalysisWindow(std::span<const FrameFeatures> source);

  std::span<const FrameFeatures> frames;
  float power = 0;     ///< Mean power over the frames.
  Matrix amplitudes;   ///< Square roots of the relative mel band power.
  Matrix mel;          ///< Mel band levels.
  Matrix mel_deltas;   ///< Level differences at a lag of two frames.
  Matrix wide_levels;  ///< Levels of wide bands.
  Matrix cepstrum;
};

/// Returns the center frequency of `group` among `groups` equal groups of mel bands, rounded to two digits
/// for column names.
int get_group_frequency(std::size_t group, std::size_t groups);

/// Averages consecutive rows into `groups` rows.
Matrix pool_rows(const Matrix& series, std::size_t groups);

/// Returns the mean of the rows in [first, end).
Vector average_rows(const Matrix& series, std::size_t first, std::size_t end);

/// Returns x[t] - x[t - lag] for each row. The first `lag` columns are zero.
Matrix compute_deltas(const Matrix& series, std::size_t lag);

/// Half-wave rectification: replaces negative values by zero.
Matrix rectify(Matrix deltas);

/// `values` has at most `frames_per_window` elements.
float compute_mean(std::span<const float> values);

/// Subtracts the mean, and returns the standard deviation.
float subtract_mean(std::span<float> values);

/// Gives each row zero mean and unit norm, so dot products are correlations. Constant rows stay near zero.
void normalize_rows(Matrix& series);

/// Returns asinh of the skewness of `centered`, whose standard deviation `deviation` is positive.
float compute_skewness(std::span<const float> centered, float deviation);

/// Returns the mean of x[t] * x[t + lag].
float compute_mean_lag_product(std::span<const float> series, std::size_t lag);

/// The order statistics of each row.
class Percentiles {
 public:
  explicit Percentiles(const Matrix& series);
  float operator()(std::size_t row, std::size_t percent) const {
    return sorted_(sorted_.rows() * percent / 100, row);
  }

 private:
  Matrix sorted_;
};

/// Converts a frame count to milliseconds, for column names.
constexpr int frames_to_milliseconds(double frames) {
  return static_cast<int>(1000 * frames / auto_frame_rate);
}

// The feature families.
void extract_timbre_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_texture_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_glide_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_dynamics_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_modulation_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_rhythm_features(const AnalysisWindow& window, FeatureWriter& writer);
void extract_harmony_features(const AnalysisWindow& window, FeatureWriter& writer);

}  // namespace genrekit::audio
