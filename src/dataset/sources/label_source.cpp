#include "dataset/sources/label_source.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/progress_reporter.hpp"
#include "dataset/sources/playlists.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

LabelSource detect_label_source(const Path& directory) {
  NullReporter null_reporter;  // Errors are reported later, when the songs are listed.
  std::size_t genre_directory_count = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code entry_error;
        storage::is_system_file(entry->path().filename()) || !entry->is_directory(entry_error))
      continue;
    if (!storage::list_music_files(entry->path(), null_reporter).empty() && ++genre_directory_count == 2)
      return LabelSource::directories;
  }
  const bool has_top_level_music =
      genre_directory_count == 0 && !storage::list_music_files(directory, null_reporter).empty();
  const std::vector<Path> playlists = list_playlists(directory);
  if (genre_directory_count == 0 && !has_top_level_music)
    return playlists.empty() ? LabelSource::directories : LabelSource::playlists;
  // A single playlist beside the music is an album or the whole library, not a genre.
  const auto has_labels = [&](const Path& playlist) {
    return !read_playlist_songs({playlist}, null_reporter).empty();
  };
  if (playlists.size() >= 2 && std::ranges::count_if(playlists, has_labels) >= 2)
    return LabelSource::playlists;
  return has_top_level_music ? LabelSource::tags : LabelSource::directories;
}

}  // namespace

LabelSource resolve_label_source(const DataSource& source) {
  std::error_code error;
  const bool is_source_directory = !source.table && is_directory(source.path, error);
  const bool are_playlists = !is_source_directory && is_playlist(source.path) &&
                             std::ranges::all_of(source.extra_playlists, is_playlist);
  if (!are_playlists && !source.extra_playlists.empty())
    throw UsageError("give one directory or one label table; only playlists (.m3u, .m3u8) may be several");
  if (is_source_directory)
    return source.labels == LabelSource::automatic ? detect_label_source(source.path) : source.labels;
  const LabelSource implied = are_playlists ? LabelSource::playlists : LabelSource::automatic;
  if (source.labels != implied && source.labels != LabelSource::automatic &&
      (source.table || exists(source.path, error)))
    throw UsageError("{}: contains its own labels; --labels applies only to a directory",
                     source.path.string());
  return implied;
}

}  // namespace genrekit::dataset
