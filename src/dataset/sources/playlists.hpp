#pragma once

// M3U playlists as labels: a playlist's name is the genre of its songs.

#include "core/progress_reporter.hpp"
#include "dataset/song.hpp"

namespace genrekit::dataset {

/// Marks a playlist of predictions, which is never used as labels.
inline constexpr std::string_view predicted_directive = "#GENREKIT:predicted";

/// The title preserves characters, such as > and /, that a file name cannot hold.
inline constexpr std::string_view title_directive = "#PLAYLIST:";

struct Playlist {
  std::vector<Path> files;          ///< Some may be missing.
  std::vector<std::string> remote;  ///< Remote URLs, which are never opened.
  bool predicted = false;
  std::string title;
};

/// Relative paths start at `directory`. Throws Error if `text` contains a NUL byte.
Playlist parse_playlist(std::string_view text, const Path& directory);

Playlist load_playlist(const Path& path);

/// Decides by the extension.
bool is_playlist(const Path& path);

/// Returns them in name order. Subdirectories are not searched, as their playlists are usually albums.
std::vector<Path> list_playlists(const Path& directory);

/// A song that is in several playlists has the genres of all.
std::vector<Song> read_playlist_songs(const std::vector<Path>& playlists, ProgressReporter& reporter);

}  // namespace genrekit::dataset
