#include "dataset/input_songs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "dataset/genres.hpp"
#include "dataset/songs.hpp"
#include "dataset/sources/label_source_detection.hpp"
#include "dataset/sources/tagged_files.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

std::vector<Song> list_songs_at(const DataSource& source, const Context& context) {
  if (is_label_table(source.path)) return list_songs(source, context.reporter);
  const std::vector<Path> files = storage::find_music_files({source.path}, context.reporter);
  const auto is_in_subdirectory = [&](const Path& file) {
    return file.lexically_relative(source.path).has_parent_path();
  };
  const bool has_subdirectories = !files.empty() && std::ranges::all_of(files, is_in_subdirectory);
  if (has_subdirectories && (source.subgenres || !should_prefer_tags(files, source.path, context)))
    return list_songs({source.path, source.subgenres, LabelSource::directories}, context.reporter);
  std::vector<Song> songs(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) songs[i].path = files[i];
  if (has_subdirectories) label_remaining_by_tags(songs, context);
  return songs;
}

}  // namespace

bool is_label_table(const Path& path) {
  const std::string extension = storage::get_extension(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::vector<Song> list_input_songs(const SongPaths& inputs, const Context& context) {
  std::vector<Song> songs;
  for (const Path& path : inputs.paths) {
    for (Song& song : list_songs_at({path, inputs.subgenres}, context)) songs.push_back(std::move(song));
  }
  if (songs.empty()) throw Error("no music was found");
  merge_spellings(songs);
  return songs;
}

void label_remaining_by_tags(std::vector<Song>& songs, const Context& context) {
  std::vector<Path> unlabeled;
  for (const Song& song : songs) {
    if (song.genres.empty()) unlabeled.push_back(song.path);
  }
  if (unlabeled.empty()) return;
  std::vector<TaggedFile> tagged = read_tagged_files(unlabeled, {}, context);
  auto next = tagged.begin();
  for (Song& song : songs) {
    if (song.genres.empty()) song.genres = std::move(next++->genres);
  }
}

}  // namespace genrekit::dataset
