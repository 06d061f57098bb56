#pragma once

#include "audio/chords/chord.hpp"
#include "audio/chords/chroma.hpp"
#include "core/features.hpp"

namespace genrekit::audio {

/// Decodes the most likely chord sequence. The frames must have the hop of `chord_framing`.
ChordSheet recognize_chords(Chromagram chroma);

/// Recognizes chords in audio. Silence gives one no-chord segment. Throws NoPrediction for empty input.
ChordSheet recognize_chords(const BlockReader& read_block);

/// Returns one finite, transposition-invariant value per entry of `get_chord_columns()`.
Vector extract_chord_statistics(const ChordSheet& sheet);

/// Returns the column names, each of the form `family.detail`.
const std::vector<std::string>& get_chord_columns();

}  // namespace genrekit::audio
