#pragma once

#include "audio/chords/chord.hpp"
#include "features/input.hpp"

namespace genrekit::features {

/// Recognizes the chords of audio, or of the pitched notes of a score. Throws Error.
audio::ChordSheet extract_chord_sheet(MusicReader& file);

}  // namespace genrekit::features
