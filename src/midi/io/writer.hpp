#pragma once

#include <string>

#include "midi/score.hpp"

namespace genrekit::midi {

/// Serializes the score as a format 1 file, with tempo and meter in the first track. Parsing the result
/// restores the score within MIDI's limits: notes of one key and track cannot be nested, and simultaneous
/// notes on one channel of a track share a program.
std::string write_midi(const Score& score);

}  // namespace genrekit::midi
