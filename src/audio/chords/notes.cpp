#include "audio/chords/notes.hpp"

#include <cmath>
#include <numeric>

#include "audio/chords/bands.hpp"
#include "audio/chords/kernels.hpp"
#include "audio/spectrum.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr int harmonics = 20;
constexpr double harmonic_decay = 0.7;
constexpr std::size_t whitening_bins = 19;
constexpr std::size_t sweeps = 20;  // The remaining error is about 0.1% of the strongest activation.

Matrix make_dictionary() {
  Matrix dictionary(note_count, pitch_bins);
  for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
    const double amplitude = std::pow(harmonic_decay, harmonic - 1);
    for (std::size_t note = 0; note < note_count; ++note) {
      const double center =
          bins_per_semitone * (lowest_note + note - lowest_bin_pitch + 12 * std::log2(harmonic));
      for (auto bin = static_cast<std::size_t>(center - 1); bin < center + 2 && bin < pitch_bins; ++bin)
        dictionary(note, bin) +=
            amplitude * evaluate_raised_cosine((bin - center) / (bins_per_semitone / 2.0));
    }
  }
  return dictionary;
}

/// Applies `transform` to the rows in batches of `simd_width`.
template <class Transform>
void transform_in_batches(Matrix& matrix, Transform transform) {
  std::vector<FrameBatch> columns(matrix.columns());
  for (std::size_t first = 0; first < matrix.rows(); first += simd_width) {
    const std::size_t count = std::min(simd_width, matrix.rows() - first);
    for (std::size_t frame = 0; frame < count; ++frame) {
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].frames[frame] = matrix(first + frame, i);
    }
    transform(columns);
    for (std::size_t frame = 0; frame < count; ++frame) {
      for (std::size_t i = 0; i < columns.size(); ++i) matrix(first + frame, i) = columns[i].frames[frame];
    }
  }
}

}  // namespace

const Matrix& get_note_dictionary() {
  static const Matrix dictionary = make_dictionary();
  return dictionary;
}

Matrix whiten_spectra(MatrixView<const float> spectra, double tuning) {
  constexpr std::size_t margin = bins_per_semitone;
  constexpr std::size_t inner = pitch_bins - 2 * margin;
  const double first = margin + tuning * bins_per_semitone;
  const auto below = static_cast<std::size_t>(first);
  const auto upper_weight = static_cast<float>(first - below);
  Matrix result(spectra.rows, pitch_bins);
  for (std::size_t frame = 0; frame < spectra.rows; ++frame) {
    const std::span<float> shifted = result.row(frame).subspan(margin, inner);
    add_scaled(shifted, 1 - upper_weight, spectra.row(frame).subspan(below, inner));
    add_scaled(shifted, upper_weight, spectra.row(frame).subspan(below + 1, inner));
  }
  Vector window = make_window(WindowFunction::hamming, whitening_bins);
  const float total = std::accumulate(window.begin(), window.end(), 0.0F);
  for (float& weight : window) weight /= total;
  transform_in_batches(result, [&](std::vector<FrameBatch>& bins) { whiten(bins, window); });
  return result;
}

Matrix estimate_note_activations(MatrixView<const float> spectra) {
  const auto project = [](MatrixView<const float> rows) {
    Matrix projections(rows.rows, note_count);
    add_product_transposed(projections.view(), 1, rows, get_note_dictionary().view());
    return projections;
  };
  static const Matrix gram = project(get_note_dictionary().view());
  Matrix activations = project(spectra);
  std::vector<FrameBatch> solution(note_count);
  transform_in_batches(activations, [&](std::vector<FrameBatch>& projections) {
    solve_nnls(solution, gram, projections, sweeps);
    projections.swap(solution);
  });
  return activations;
}

}  // namespace genrekit::audio
