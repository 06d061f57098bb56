#pragma once

// Reads Standard MIDI Files, bare or wrapped in RMID or MacBinary.

#include <string_view>

#include "core/file.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

constexpr std::size_t max_file_bytes = std::size_t{32} << 20U;
constexpr std::size_t max_note_count = 2'000'000;
constexpr std::size_t max_track_count = 65'535;

/// Detects MIDI from at most the first 512 bytes of a file.
bool has_midi_signature(std::string_view first_bytes);

/// Lists repaired errors in `Score::repairs`. Throws Error if the input is not MIDI or exceeds a limit.
Score parse_midi(std::string_view bytes);

Score read_midi(const Path& path);

}  // namespace genrekit::midi
