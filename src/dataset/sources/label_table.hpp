#pragma once

#include <map>

#include "core/progress_reporter.hpp"
#include "dataset/song.hpp"

namespace genrekit::dataset {

/// Maps each column of a label table to its accepted headers, the preferred one first.
const std::map<std::string, std::vector<std::string_view>>& get_label_columns();

/// Parses a table with the columns path and genre, and optionally artist, split and fold. Relative paths
/// start at `directory`. Throws Error, with the line number, for an invalid row.
std::vector<Song> parse_label_table(std::string_view text, const Path& directory, ProgressReporter& reporter);

/// The label columns that a table has, with one cell for each row that has a path. Genres are optional.
using TableColumns = std::map<std::string, std::vector<std::string>>;
TableColumns parse_columns(std::string_view text, const Path& directory);

/// A label table in memory.
struct SongTable {
  std::vector<Input> inputs;
  TableColumns columns;  ///< "genre", and optionally "artist", "split" and "fold": one cell for each input.
};

/// Applies the rules of `parse_label_table`. In messages, the first row is line 2.
std::vector<Song> read_song_table(const SongTable& table, ProgressReporter& reporter);

}  // namespace genrekit::dataset
