#pragma once

// The NNLS chroma of Mauch and Dixon.

#include "audio/chords/bands.hpp"
#include "core/matrix.hpp"

namespace genrekit::audio {

/// The 12 bass pitch classes from C, followed by the 12 treble pitch classes.
constexpr std::size_t chroma_columns = 24;

struct Chromagram {
  Frames frames;                   ///< Frame i is centered on time i * hop.
  Vector levels{};                 ///< Peak magnitude of each frame; about 1 for a full-scale sine.
  Seconds length{};                ///< Duration of the input.
  Seconds attack_lead{};           ///< Time by which a chord dominates the frames before its onset.
  std::optional<double> tuning{};  ///< Semitones above A = 440 Hz, from -0.5 to 0.5.
};

/// `bands` must be log-frequency bands. Tuning is estimated per section, which bounds working memory.
Chromagram compute_nnls_chroma(const PitchBands& bands, const BlockReader& read_block);

/// Maps note activations (frames x notes) to chroma (frames x `chroma_columns`).
Matrix fold_notes_to_chroma(MatrixView<const float> notes);

/// Recurrence smoothing (Cho and Bello): averages each frame with the aligned frames of the most similar
/// passages within about five minutes. Repeats share chords but not melody or noise, so only the chords are
/// reinforced. Rows are frames at the hop of `chord_framing`.
void smooth_with_recurrence(MatrixView<float> chroma);

struct TimedNote {
  Seconds start;
  Seconds end;
  std::uint8_t pitch = 0;     ///< A MIDI note number.
  std::uint8_t velocity = 0;  ///< 1 to 127.
};

/// Computes chroma from symbolic notes, at the hop of `chord_framing` and the scale of `compute_nnls_chroma`.
/// Throws NoPrediction if `notes` is empty, and Error if a note ends after 12 hours.
Chromagram compute_note_chroma(std::span<const TimedNote> notes);

}  // namespace genrekit::audio
