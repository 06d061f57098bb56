#pragma once

#include "app/chords.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Formats the key, the tuning, and the chords with their start times.
std::string format_chord_sheet(const app::SongChords& song);

/// Returns the start time, end time and Harte label of each chord.
std::vector<Cells> make_chord_rows(const audio::ChordSheet& sheet);

/// Formats the rows of `make_chord_rows` as a .lab file.
std::string format_lab_file(const audio::ChordSheet& sheet);

Json chords_to_json(const app::SongChords& song);

}  // namespace genrekit::report
