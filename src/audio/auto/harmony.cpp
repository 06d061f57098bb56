// Harmony features that are invariant to key and tuning: intervals, chords and chord changes.

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "core/key.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t frames_per_step = 4;
constexpr std::size_t step_count = frames_per_window / frames_per_step;
constexpr std::size_t distinct_intervals = 7;  // The remaining intervals are inversions of these.

/// Returns the fine chroma summed within each step: one row per step.
Matrix pool_fine_chroma(const AnalysisWindow& window, FineChroma FrameFeatures::* part) {
  Matrix fine(step_count, FineChroma().size());
  for (std::size_t time = 0; time < frames_per_window; ++time) {
    const FineChroma& from = window.frames[time].*part;
    float* target = &fine(time / frames_per_step, 0);
    for (std::size_t i = 0; i < from.size(); ++i) target[i] += from[i];
  }
  return fine;
}

std::array<float, steps_per_semitone> compute_tuning_histogram(const Matrix& fine) {
  std::array<float, steps_per_semitone> sums{};
  const auto values = fine.values();
  for (std::size_t i = 0; i < values.size(); i += steps_per_semitone) {
    for (std::size_t third = 0; third < steps_per_semitone; ++third)
      sums[third] += values[i + third] * values[i + third];
  }
  const float total = sums[0] + sums[1] + sums[2] + 1e-9F;
  for (float& sum : sums) sum /= total;
  return sums;
}

/// Returns a chromagram with one row per pitch class and one unit-norm column per step.
Matrix fold_chroma(const Matrix& fine, std::size_t tuning) {
  Matrix chroma(12, step_count);
  for (std::size_t step = 0; step < step_count; ++step) {
    const auto row = fine.row(step);
    std::array<float, 12> notes{};
    float squares = 1e-6F;
    for (std::size_t note = 0; note < 12; ++note) {
      const std::size_t center = note * steps_per_semitone + tuning;
      constexpr std::size_t octave = FineChroma().size();
      notes[note] = row[center] + 0.5F * (row[(center + 1) % octave] + row[(center + octave - 1) % octave]);
      squares += notes[note] * notes[note];
    }
    const float scale = 1 / std::sqrt(squares);
    for (std::size_t note = 0; note < 12; ++note) chroma(note, step) = notes[note] * scale;
  }
  return chroma;
}

/// Returns the circular cross-correlation of two chromagrams over pitch classes, by interval.
std::array<float, 12> compute_interval_strengths(const Matrix& from, const Matrix& to) {
  Matrix pairs(12, 12);
  add_product_transposed(pairs.view(), 1.0F / from.columns(), from.view(), to.view());
  std::array<float, 12> strengths{};
  for (std::size_t note = 0; note < 12; ++note) {
    for (std::size_t interval = 0; interval < 12; ++interval)
      strengths[interval] += pairs(note, (note + interval) % 12);
  }
  return strengths;
}

void add_relative_strengths(std::span<const float> strengths, std::size_t first, std::string_view label,
                            FeatureWriter& writer) {
  const float average = compute_mean(strengths.subspan(first)) + 1e-3F;
  for (std::size_t interval = first; interval < strengths.size(); ++interval) {
    writer.add_formatted((strengths[interval] + 1e-3F) / average, "harmony.{}_{}", label,
                         interval_names[interval]);
  }
}

/// Measures the co-occurrence and the covariance of pitch classes, by interval.
void extract_interval_features(const Matrix& chroma, std::string_view part, FeatureWriter& writer) {
  const auto co_occurrence = compute_interval_strengths(chroma, chroma);
  writer.add_formatted(std::log(compute_mean(std::span(co_occurrence).subspan(1)) + 1e-2F),
                       "tonality.{}_density", part);
  add_relative_strengths(std::span(co_occurrence).first(distinct_intervals), 1, part, writer);

  Matrix centered = chroma;
  for (std::size_t note = 0; note < 12; ++note) subtract_mean(centered.row(note));
  const auto covariances = compute_interval_strengths(centered, centered);
  const float variance = covariances[0] + 1e-3F;
  writer.add_formatted(std::sqrt(variance), "tonality.{}_variety", part);
  for (std::size_t interval = 1; interval < distinct_intervals; ++interval) {
    writer.add_formatted(covariances[interval] / variance, "harmony.{}_moving_{}", part,
                         interval_names[interval]);
  }
  for (const std::size_t lag : {1, 2, 4, 8, 16, 32}) {
    float autocovariance = 0;
    for (std::size_t note = 0; note < 12; ++note)
      autocovariance += compute_mean_lag_product(centered.row(note), lag);
    writer.add_formatted(autocovariance / variance, "tonality.{}_held_{}ms", part,
                         frames_to_milliseconds(lag * frames_per_step));
  }
}

/// Measures the interval content of the window's mean chroma.
void extract_scale_features(const Matrix& chroma, std::string_view part, FeatureWriter& writer) {
  Matrix profile(12, 1);
  for (std::size_t note = 0; note < 12; ++note) profile(note, 0) = compute_mean(chroma.row(note));
  subtract_mean(profile.values());
  const auto strengths = compute_interval_strengths(profile, profile);
  writer.add_formatted(std::log(strengths[0] + 1e-2F), "scale.{}_clarity", part);
  for (std::size_t interval = 1; interval < distinct_intervals; ++interval) {
    writer.add_formatted(strengths[interval] / (strengths[0] + 1e-3F), "scale.{}_{}", part,
                         interval_names[interval]);
  }
}

void extract_chord_features(const Matrix& chroma, FeatureWriter& writer) {
  struct Chord {
    const char* name;
    std::size_t second;
    std::size_t third;
  };
  constexpr std::array<Chord, 10> chords{{{"major", 4, 7},
                                          {"minor", 3, 7},
                                          {"suspended", 5, 7},
                                          {"diminished", 3, 6},
                                          {"augmented", 4, 8},
                                          {"dominant_seventh", 4, 10},
                                          {"minor_seventh", 3, 10},
                                          {"major_seventh", 4, 11},
                                          {"whole_tones", 2, 4},
                                          {"cluster", 1, 2}}};
  std::array<float, chords.size()> strengths{};
  std::array<float, step_count> pair{};
  for (std::size_t type = 0; type < chords.size(); ++type) {
    for (std::size_t root = 0; root < 12; ++root) {
      multiply(pair, chroma.row(root), chroma.row((root + chords[type].second) % 12));
      strengths[type] += dot(pair, chroma.row((root + chords[type].third) % 12));
    }
  }
  const float average = compute_mean(strengths) + 1e-2F;
  for (std::size_t type = 0; type < chords.size(); ++type) {
    writer.add_formatted((strengths[type] + 1e-2F) / average, "chords.{}", chords[type].name);
  }
}

}  // namespace

void extract_harmony_features(const AnalysisWindow& window, FeatureWriter& writer) {
  const Matrix fine_treble = pool_fine_chroma(window, &FrameFeatures::treble);
  const Matrix fine_bass = pool_fine_chroma(window, &FrameFeatures::bass);
  const auto histogram = compute_tuning_histogram(fine_treble);
  const std::size_t tuning = argmax(histogram);
  // The sum of the squares of three fractions is at least 1/3.
  writer.add_formatted(std::log(std::max(dot(histogram, histogram) - 0.3F, 0.01F)),
                       "tonality.treble_in_tune");
  writer.add_formatted(compute_tuning_histogram(fine_bass)[tuning], "tonality.bass_in_tune");
  const Matrix treble = fold_chroma(fine_treble, tuning);
  const Matrix bass = fold_chroma(fine_bass, tuning);
  for (const auto& [chroma, part] : {std::pair(&treble, "treble"), std::pair(&bass, "bass")}) {
    extract_interval_features(*chroma, part, writer);
    extract_scale_features(*chroma, part, writer);
  }
  add_relative_strengths(compute_interval_strengths(bass, treble), 0, "over_bass", writer);
  extract_chord_features(treble, writer);
}

}  // namespace genrekit::audio
