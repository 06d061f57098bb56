#include "audio/chords/chroma.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "audio/chords/notes.hpp"
#include "core/kernels.hpp"
#include "core/parallel.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t section_frames = 8192;  // 8 MB, or 6 min 20 s at the default hop.
constexpr std::size_t frames_per_task = 64;
/// A new chord is louder than a decaying one, so it dominates a frame before reaching the frame center.
constexpr Seconds attack_lead(0.05);
constexpr double bass_notes = 37;
constexpr double two_pi = 2 * std::numbers::pi;

Matrix make_folding_matrix() {
  Matrix folding(chroma_columns, note_count);
  for (std::size_t note = 0; note < note_count; ++note) {
    const std::size_t pitch_class = (lowest_note + note) % 12;
    folding(pitch_class, note) = evaluate_raised_cosine((2 * note + 1) / bass_notes - 1);
    folding(12 + pitch_class, note) = evaluate_raised_cosine((2.0 * note + 1) / note_count - 1);
  }
  return folding;
}

/// Returns a phasor whose angle is the dominant tuning offset; 2 pi corresponds to one semitone.
std::complex<double> compute_tuning_phasor(const Matrix& spectra) {
  Vector sums(pitch_bins);
  for (std::size_t frame = 0; frame < spectra.rows(); ++frame) add_scaled(sums, 1, spectra.row(frame));
  std::complex<double> phasor;
  for (std::size_t bin = 0; bin < pitch_bins; ++bin) {
    // The window prevents the truncated ends of the spectrum from biasing the angle.
    const double weight = evaluate_raised_cosine((2.0 * bin + 1) / pitch_bins - 1);
    phasor += std::polar(weight * sums[bin], two_pi * bin / bins_per_semitone);
  }
  return phasor;
}

/// Tracks the tuning across consecutive sections.
class TuningEstimator {
 public:
  double estimate_section(const Matrix& spectra) {
    constexpr double smoothing = 0.1;  // Stabilizes a short or quiet section.
    constexpr double max_offset = 0.65;
    const std::complex<double> phasor = compute_tuning_phasor(spectra);
    total_ += phasor;
    recent_ = phasor + smoothing * recent_;
    // Phase unwrapping: a recording detuned by a quarter tone must not jump a semitone between sections.
    const double unwrapped = previous_ + std::remainder(std::arg(recent_) / two_pi - previous_, 1);
    previous_ = std::abs(unwrapped) < max_offset ? unwrapped : std::remainder(unwrapped, 1);
    return previous_;
  }

  [[nodiscard]] double estimate_overall() const { return std::arg(total_) / two_pi; }

 private:
  std::complex<double> total_;
  std::complex<double> recent_;
  double previous_ = 0;
};

void append_chroma(const Matrix& spectra, double tuning, Chromagram& result) {
  Matrix chroma(spectra.rows(), chroma_columns);
  parallel_ranges(spectra.rows(), frames_per_task, [&](std::size_t first, std::size_t count) {
    const Matrix notes =
        estimate_note_activations(whiten_spectra(spectra.view().slice_rows(first, count), tuning).view());
    std::ranges::copy(fold_notes_to_chroma(notes.view()).values(), &chroma(first, 0));
  });
  for (std::size_t frame = 0; frame < spectra.rows(); ++frame) {
    result.frames.values.append_row(chroma.row(frame));
    result.levels.push_back(std::ranges::max(spectra.row(frame)));
  }
}

}  // namespace

Matrix fold_notes_to_chroma(MatrixView<const float> notes) {
  static const Matrix folding = make_folding_matrix();
  Matrix chroma(notes.rows, chroma_columns);
  add_product_transposed(chroma.view(), 1, notes, folding.view());
  return chroma;
}

Chromagram compute_nnls_chroma(const PitchBands& bands, const BlockReader& read_block) {
  Chromagram result{.frames = {Matrix(0, chroma_columns), bands.hop()}, .attack_lead = attack_lead};
  TuningEstimator estimator;
  Matrix section(0, pitch_bins);
  const auto end_section = [&] {
    append_chroma(section, estimator.estimate_section(section), result);
    section = Matrix(0, pitch_bins);
  };
  result.length = bands.stream_frames(read_block, [&](std::span<const float> spectrum) {
    if (section.rows() == section_frames) end_section();
    section.append_row(spectrum);
  });
  end_section();
  result.tuning = estimator.estimate_overall();
  return result;
}

}  // namespace genrekit::audio
