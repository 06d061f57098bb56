#include "dataset/songs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dataset/aliases.hpp"
#include "dataset/genres.hpp"
#include "dataset/sources/label_source.hpp"
#include "dataset/sources/playlists.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{512} << 20U;

std::vector<Song> list_songs_by_directory(const DataSource& source, ProgressReporter& reporter) {
  std::vector<Song> songs;
  std::size_t top_level_count = 0;
  for (Path& path : storage::list_music_files(source.path, reporter)) {
    std::vector<std::string> levels;
    for (const Path& directory : path.lexically_relative(source.path).parent_path())
      levels.push_back(escape_unprintable(directory.native()));
    levels.resize(std::min<std::size_t>(levels.size(), source.subgenres ? 2 : 1));
    Song song;
    song.genres = parse_genres(join_levels(levels));
    song.path = std::move(path);
    if (song.genres.empty()) {
      ++top_level_count;
    } else {
      songs.push_back(std::move(song));
    }
  }
  if (songs.empty())
    throw Error(
        "has no genre directories with music in them; use one directory for each genre, or give a label "
        "table");
  if (top_level_count > 0)
    reporter.report_warning(
        std::format("left out {} outside the genre directories", format_count(top_level_count, "file")));
  return songs;
}

std::vector<Path> collect_playlists(const DataSource& source) {
  if (std::error_code error; is_directory(source.path, error)) return list_playlists(source.path);
  std::vector<Path> playlists{source.path};
  playlists.insert(playlists.end(), source.extra_playlists.begin(), source.extra_playlists.end());
  std::ranges::sort(playlists);
  return playlists;
}

std::vector<Song> read_source_songs(const DataSource& source, ProgressReporter& reporter) {
  const LabelSource labels = resolve_label_source(source);
  if (labels == LabelSource::playlists) return read_playlist_songs(collect_playlists(source), reporter);
  try {
    if (source.table) return read_song_table(*source.table, reporter);
    if (labels != LabelSource::automatic) return list_songs_by_directory(source, reporter);
    return parse_label_table(read_file(source.path, max_table_bytes), source.path.parent_path(), reporter);
  } catch (const Error& error) {
    throw Error("{}: {}", source.path.string(), error.what());
  }
}

}  // namespace

std::vector<Song> list_songs(const DataSource& source, ProgressReporter& reporter) {
  const Aliases aliases = load_aliases(source.aliases);
  std::vector<Song> songs = read_source_songs(source, reporter);
  for (Song& song : songs) song.genres = aliases.apply(song.genres);
  std::erase_if(songs, [](const Song& song) { return song.genres.empty(); });
  if (songs.empty()) {
    throw Error(
        "{}: {}", source.path.string(),
        source.labels == LabelSource::playlists ? "no playlist gives a label to a song" : "lists no songs");
  }
  merge_spellings(songs);
  return songs;
}

TableColumns read_columns(const Path& table) {
  try {
    return parse_columns(read_file(table, max_table_bytes), table.parent_path());
  } catch (const Error& error) {
    throw Error("{}: {}", table.string(), error.what());
  }
}

}  // namespace genrekit::dataset
