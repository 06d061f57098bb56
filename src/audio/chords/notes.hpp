#pragma once

// Approximate note transcription of log-frequency spectra.

#include "core/matrix.hpp"

namespace genrekit::audio {

constexpr std::size_t note_count = 84;
constexpr std::size_t lowest_note = 21;  ///< A MIDI note number.

/// Returns a notes x pitch bins matrix. Each note has 20 harmonics that decay by a factor of 0.7.
const Matrix& get_note_dictionary();

/// Shifts the spectra (frames x pitch bins) by `tuning` semitones, with |tuning| < 1, and whitens them.
Matrix whiten_spectra(MatrixView<const float> spectra, double tuning);

/// Returns the NNLS coefficients (frames x notes) of each spectrum over the note dictionary.
Matrix estimate_note_activations(MatrixView<const float> spectra);

}  // namespace genrekit::audio
