#pragma once

// The chord vocabulary and the chroma template of each chord.

#include "audio/chords/chord.hpp"
#include "core/matrix.hpp"

namespace genrekit::audio {

/// Returns the no-chord state, followed by 12 roots for each quality and for each of seven inversions.
const std::vector<std::optional<Chord>>& get_chord_states();

/// Returns a states x `chroma_columns` matrix.
const Matrix& get_chord_templates();

}  // namespace genrekit::audio
