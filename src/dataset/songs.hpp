#pragma once

#include "core/progress_reporter.hpp"
#include "dataset/song.hpp"
#include "dataset/sources/label_table.hpp"

namespace genrekit::dataset {

/// The source of the labels of the songs in a directory.
enum class LabelSource : std::uint8_t { automatic, directories, tags, playlists };

/// The location of the labeled songs: a directory, a label table, or playlists.
struct DataSource {
  Path path;
  bool subgenres = false;  ///< Second-level directories are sub-genres, not artists or albums.
  LabelSource labels = LabelSource::automatic;
  Path aliases{};  ///< The alias file; empty for none.
  std::vector<Path> extra_playlists{};
  std::optional<SongTable> table{};  ///< If set, `path` is only a display name.
};

/// Returns at least one song, with one spelling for each genre. It opens no music, so `source.labels` must
/// not be `tags`.
std::vector<Song> list_songs(const DataSource& source, ProgressReporter& reporter);

/// Returns all rows of a table, labeled or not.
TableColumns read_columns(const Path& table);

}  // namespace genrekit::dataset
