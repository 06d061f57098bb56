// Compares the optimized solvers with reference implementations.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "audio/chords/bands.hpp"
#include "audio/chords/chroma.hpp"
#include "audio/chords/kernels.hpp"
#include "audio/chords/notes.hpp"
#include "audio/chords/viterbi.hpp"
#include "audio/spectrum.hpp"
#include "core/kernels.hpp"
#include "core/random.hpp"

namespace genrekit::audio {
namespace {

using Doubles = std::vector<double>;

Matrix make_random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  Random random(seed);
  Matrix matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(std::pow(random.uniform(), 3));
  return matrix;
}

/// Solves NNLS by projected gradient descent in double precision, until convergence.
Doubles solve_reference_nnls(std::span<const float> target) {
  const Matrix& dictionary = get_note_dictionary();
  const Matrix gram = multiply_transposed(dictionary.view(), dictionary.view());
  const double rate = 0.15;  // Below 2 over the largest eigenvalue, 9.6.
  Doubles notes(note_count);
  for (double max_change = 1; max_change > 1e-7;) {
    const Doubles previous = notes;
    max_change = 0;
    for (std::size_t note = 0; note < note_count; ++note) {
      const double gradient =
          std::inner_product(previous.data(), previous.data() + note_count, gram.row(note).data(), 0.0) -
          dot(dictionary.row(note), target);
      notes[note] = std::max(previous[note] - rate * gradient, 0.0);
      max_change = std::max(max_change, std::abs(notes[note] - previous[note]));
    }
  }
  return notes;
}

TEST(ChordSolvers, NnlsAgreesWithGradientDescent) {
  const Matrix spectra = whiten_spectra(make_random_matrix(19, pitch_bins, 1).view(), 0);
  const Matrix actual = estimate_note_activations(spectra.view());
  for (const std::size_t frame : {0, 7, 15, 18}) {
    const Doubles expected = solve_reference_nnls(spectra.row(frame));
    EXPECT_GT(std::ranges::count(expected, 0.0), 5) << "the constraint must matter";
    for (std::size_t note = 0; note < note_count; ++note)
      EXPECT_NEAR(actual(frame, note), expected[note], 2e-3);
  }
}

TEST(ChordSolvers, NnlsSeparatesNoteFromHarmonics) {
  Matrix spectrum(1, pitch_bins);
  add_scaled(spectrum.values(), 2, get_note_dictionary().row(20));
  add_scaled(spectrum.values(), 0.5, get_note_dictionary().row(32));
  const Matrix notes = estimate_note_activations(spectrum.view());
  for (std::size_t note = 0; note < note_count; ++note)
    EXPECT_NEAR(notes(0, note), note == 20 ? 2 : note == 32 ? 0.5 : 0, 1e-3) << note;
}

TEST(ChordSolvers, WhiteningAgreesWithItsDefinition) {
  const Matrix spectra = make_random_matrix(17, pitch_bins, 2);
  const Matrix actual = whiten_spectra(spectra.view(), 0.1);
  const Vector window = make_window(WindowFunction::hamming, 19);
  const auto compute_local_mean = [&](const Doubles& values, std::size_t bin) {
    return std::inner_product(window.begin(), window.end(), &values[std::clamp<std::size_t>(bin, 9, 246) - 9],
                              0.0) /
           std::accumulate(window.begin(), window.end(), 0.0);
  };
  for (const std::size_t frame : {3, 16}) {
    Doubles shifted(pitch_bins), squares(pitch_bins);
    for (std::size_t bin = 3; bin < 253; ++bin)
      shifted[bin] = 0.7 * spectra(frame, bin) + 0.3 * spectra(frame, bin + 1);
    for (std::size_t bin = 0; bin < pitch_bins; ++bin)
      squares[bin] = std::pow(shifted[bin] - compute_local_mean(shifted, bin), 2);
    for (std::size_t bin = 0; bin < pitch_bins; ++bin) {
      const double excess = std::max(shifted[bin] - compute_local_mean(shifted, bin), 0.0);
      EXPECT_NEAR(actual(frame, bin), excess / std::sqrt(compute_local_mean(squares, bin)), 1e-4);
    }
  }
}

/// The textbook Viterbi algorithm, quadratic in the state count.
std::vector<std::size_t> decode_reference_viterbi(const Matrix& log_likelihoods, double change_cost) {
  const std::size_t states = log_likelihoods.columns();
  std::vector<std::vector<std::size_t>> paths(states);
  Doubles scores(states);
  for (std::size_t frame = 0; frame < log_likelihoods.rows(); ++frame) {
    const auto old_paths = paths;
    const Doubles old_scores = scores;
    for (std::size_t to = 0; to < states; ++to) {
      Doubles arrivals = old_scores;
      for (std::size_t from = 0; from < states; ++from) arrivals[from] -= from == to ? 0 : change_cost;
      const auto best = std::ranges::max_element(arrivals);
      scores[to] = *best + log_likelihoods(frame, to);
      paths[to] = old_paths[best - arrivals.begin()];
      paths[to].push_back(to);
    }
  }
  return paths[std::ranges::max_element(scores) - scores.begin()];
}

TEST(ChordSolvers, ViterbiMatchesQuadraticReference) {
  for (const std::size_t states : {1, 2, 16, 37}) {
    for (const float change_cost : {0.0F, 0.4F, 2.0F}) {
      const Matrix log_likelihoods = make_random_matrix(120, states, states);
      ViterbiDecoder viterbi(states, change_cost);
      for (std::size_t frame = 0; frame < log_likelihoods.rows(); ++frame)
        viterbi.add_frame(log_likelihoods.row(frame));
      std::vector<std::size_t> path;
      for (const StateSegment& segment : viterbi.get_best_path()) path.resize(segment.end, segment.state);
      EXPECT_EQ(path, decode_reference_viterbi(log_likelihoods, change_cost))
          << states << " states at " << change_cost;
    }
  }
}

TEST(ChordSolvers, ArgmaxMatchesMaxElement) {
  Random random(3);
  for (std::size_t count = 1; count < 70; ++count) {
    Vector values(count);
    for (float& value : values) value = static_cast<float>(random.uniform_index(30)) - 40;
    EXPECT_EQ(find_argmax(values), std::ranges::max_element(values) - values.begin());
  }
}

TEST(ChordSolvers, RecurrenceSmoothingReducesNoise) {
  constexpr std::size_t period = 200;
  const Matrix loop = make_random_matrix(period, 24, 4);
  Matrix chroma(5 * period + 3, 24);
  Random random(5);
  for (std::size_t i = 0; i < chroma.values().size(); ++i)
    chroma.values()[i] = loop.values()[i % loop.values().size()] + static_cast<float>(0.1 * random.normal());
  smooth_with_recurrence(chroma.view());
  double squares = 0;
  for (std::size_t i = 0; i < chroma.values().size(); ++i)
    squares += std::pow(chroma.values()[i] - loop.values()[i % loop.values().size()], 2);
  // The residual noise is 2/3 of the frame's own plus 1/12 of each of four repeats.
  EXPECT_NEAR(std::sqrt(squares / chroma.values().size()), 0.1 * std::sqrt(4 / 9.0 + 4 / 144.0), 0.002);
}

}  // namespace
}  // namespace genrekit::audio
