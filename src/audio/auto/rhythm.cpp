// Pulse, tempo and meter features, from the autocorrelation of the onset envelope.

#include <cmath>
#include <numbers>

#include "audio/auto/window.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t lag_count = 176;  // 4.1 s.
constexpr std::array register_names{"bass", "middle", "treble"};
constexpr std::array<std::size_t, 4> register_edges{0, 4, 28, auto_bands.count};

/// Returns unit-norm onset envelopes: one row per register, then one for their sum.
Matrix compute_onset_envelopes(const AnalysisWindow& window) {
  const Matrix onset_strength = rectify(window.mel_deltas);
  Matrix onsets(register_names.size() + 1, frames_per_window);
  for (std::size_t register_index = 0; register_index < register_names.size(); ++register_index) {
    const Vector strength =
        average_rows(onset_strength, register_edges[register_index], register_edges[register_index + 1]);
    add_scaled(onsets.row(register_index), 1, strength);
    add_scaled(onsets.row(register_names.size()), 1, strength);
  }
  normalize_rows(onsets);
  return onsets;
}

/// Returns the unbiased autocorrelation, corrected for the overlap at each lag.
std::vector<float> compute_autocorrelation(std::span<const float> series) {
  std::vector<float> extended(series.begin(), series.end());
  extended.resize(frames_per_window + lag_count);
  std::vector<float> result(lag_count);
  add_product_transposed({result.data(), 1, lag_count, lag_count}, 1,
                         {series.data(), 1, frames_per_window, 0},
                         {extended.data(), lag_count, frames_per_window, 1});
  for (int lag = 0; lag < static_cast<int>(lag_count); ++lag) {
    result[lag] *= frames_per_window / (static_cast<float>(frames_per_window) - static_cast<float>(lag));
  }
  return result;
}

float interpolate_lag(std::span<const float> correlation, float lag) {
  const auto index = static_cast<std::size_t>(lag);
  return correlation[index] + (lag - index) * (correlation[index + 1] - correlation[index]);
}

/// Returns the beat period in frames: the lag whose half, double and quadruple also correlate, weighted by a
/// prior on common tempi.
float estimate_beat_period(std::span<const float> correlation) {
  constexpr float min_period = 14;  // 185 BPM.
  constexpr float max_period = 43;  // 60 BPM.
  constexpr float prior_period = 24;
  float beat = prior_period;
  float best = 0;
  for (int step = 0; step < 4 * (max_period - min_period); ++step) {
    const float period = min_period + step * 0.25F;
    float score = 0.5F * interpolate_lag(correlation, period / 2);
    for (const float beats : {1, 2, 4}) score += interpolate_lag(correlation, period * beats);
    const float distance = (period - prior_period) / (period + prior_period);
    score *= 1 - 4 * distance * distance;
    if (score > best) {
      best = score;
      beat = period;
    }
  }
  return beat;
}

constexpr std::size_t scale_count = 24;

/// Cosine and sine rows of the scale transform, whose magnitude does not change with tempo (Holzapfel and
/// Stylianou, "Scale transform in rhythmic similarity of music").
const Matrix& get_scale_basis() {
  static const Matrix basis = [] {
    Matrix rows(2 * scale_count, lag_count);
    for (std::size_t scale = 0; scale < scale_count; ++scale) {
      for (std::size_t lag = 3; lag < lag_count; ++lag) {
        const double phase = 1.5 * (scale + 1) * std::log(lag);
        const double weight = std::cos(std::numbers::pi / 2 * lag / lag_count) / std::sqrt(lag);
        rows(2 * scale, lag) = weight * std::cos(phase);
        rows(2 * scale + 1, lag) = weight * std::sin(phase);
      }
    }
    return rows;
  }();
  return basis;
}

struct MetricalLag {
  const char* name;
  float beats;
};
constexpr std::array<MetricalLag, 10> metrical_lags{{{"sixteenth", 0.25F},
                                                     {"triplet", 1 / 3.0F},
                                                     {"eighth", 0.5F},
                                                     {"two_triplets", 2 / 3.0F},
                                                     {"dotted_eighth", 0.75F},
                                                     {"beat", 1},
                                                     {"dotted_beat", 1.5F},
                                                     {"two_beats", 2},
                                                     {"three_beats", 3},
                                                     {"four_beats", 4}}};

}  // namespace

void extract_rhythm_features(const AnalysisWindow& window, FeatureWriter& writer) {
  const Matrix onsets = compute_onset_envelopes(window);
  const Vector total_correlation = compute_autocorrelation(onsets.row(register_names.size()));
  const float beat = estimate_beat_period(total_correlation);
  writer.add_formatted(std::log(60 * auto_frame_rate / beat), "pulse.tempo");
  for (std::size_t scale = 0; scale < scale_count; ++scale) {
    const float magnitude = std::hypot(dot(total_correlation, get_scale_basis().row(2 * scale)),
                                       dot(total_correlation, get_scale_basis().row(2 * scale + 1)));
    writer.add_formatted(std::sqrt(magnitude), "pattern.scale{}", scale + 1);
  }
  for (std::size_t register_index = 0; register_index < register_names.size(); ++register_index) {
    const Vector correlation = compute_autocorrelation(onsets.row(register_index));
    for (const auto [name, beats] : metrical_lags)
      writer.add_formatted(interpolate_lag(correlation, beat * beats), "metre.{}_{}",
                           register_names[register_index], name);
    for (const std::size_t first : {5, 11, 22, 44, 88}) {
      const auto octave = std::span(correlation).subspan(first, first);
      writer.add_formatted(std::ranges::max(octave), "pulse.{}_strength_{}ms", register_names[register_index],
                           frames_to_milliseconds(first));
      writer.add_formatted(std::log(compute_mean_lag_product(octave, 0) + 1e-4F), "pulse.{}_depth_{}ms",
                           register_names[register_index], frames_to_milliseconds(first));
    }
    writer.add_formatted(compute_skewness(onsets.row(register_index), 1 / std::sqrt(frames_per_window)),
                         "pulse.{}_sparseness", register_names[register_index]);
  }
}

}  // namespace genrekit::audio
