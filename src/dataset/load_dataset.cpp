#include "dataset/load_dataset.hpp"

#include <algorithm>

#include "core/progress_reporter.hpp"
#include "core/text.hpp"
#include "dataset/duplicates.hpp"
#include "dataset/sources/label_source.hpp"
#include "dataset/sources/label_source_detection.hpp"
#include "dataset/sources/tagged_files.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

/// Tags have a long tail of rare genres, unlike curated directories and tables.
constexpr std::size_t min_tagged_songs = 5;

std::vector<Song> list_songs_by_tags(const DataSource& source, const Context& context) {
  const std::vector<Path> files = storage::list_music_files(source.path, context.reporter);
  std::vector<TaggedFile> tagged = read_tagged_files(files, source.aliases, context);
  std::vector<Song> songs;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!tagged[i].error_message.empty()) context.reporter.report_failure(files[i], tagged[i].error_message);
    if (tagged[i].genres.empty()) continue;
    Song& song = songs.emplace_back();
    song.path = files[i];
    song.genres = std::move(tagged[i].genres);
    song.artist = std::move(tagged[i].tags.artist);
  }
  if (const auto predicted_count = std::ranges::count_if(tagged, &TaggedFile::written_by_model);
      predicted_count > 0) {
    context.reporter.report_warning(
        std::format("left out {} that genrekit tagged; `genrekit tag PATH --confirm` makes labels of those "
                    "you agree with",
                    format_count(predicted_count, "file")));
  }
  if (songs.empty()) {
    throw Error(
        "{}: has no {}files with genre tags of yours; tag some, use one directory for each genre, or give a "
        "label "
        "table",
        source.path.string(),
        source.labels == LabelSource::tags ? "" : "genre directories with music in them, and no ");
  }
  context.reporter.report_warning(std::format("the labels are the genre tags of {} out of {}",
                                              format_count(songs.size(), "file"), files.size()));
  return songs;
}

bool should_switch_to_tags(const DataSource& source, const Context& context) {
  if (source.labels != LabelSource::automatic || source.subgenres) return false;
  NullReporter null_reporter;
  const std::vector<Path> files = storage::list_music_files(source.path, null_reporter);
  if (files.empty() || !should_prefer_tags(files, source.path, context)) return false;
  context.reporter.report_warning("--labels folders uses the directory names instead");
  return true;
}

}  // namespace

void drop_rare_multi_labels(std::vector<Song>& songs, ProgressReporter& reporter) {
  const std::size_t multi_label_count =
      std::ranges::count_if(songs, [](const Song& song) { return song.genres.size() > 1; });
  if (multi_label_count == 0 || multi_label_count * 10 >= songs.size()) return;
  for (Song& song : songs) song.genres.resize(1);
  reporter.report_warning(std::format("took the first genre of {} with several, as nearly all songs have one",
                                      format_count(multi_label_count, "song")));
}

std::vector<Song> list_labeled_songs(const DatasetRequest& request, const Context& context) {
  DataSource source = request.source;
  source.labels = resolve_label_source(source);
  const bool switched_to_tags =
      source.labels == LabelSource::directories && should_switch_to_tags(request.source, context);
  const bool by_tags = switched_to_tags || source.labels == LabelSource::tags;
  std::vector<Song> songs =
      by_tags ? list_songs_by_tags(request.source, context) : list_songs(source, context.reporter);
  if (by_tags || source.labels == LabelSource::playlists) drop_rare_multi_labels(songs, context.reporter);
  if (switched_to_tags && request.min_songs == 0) drop_rare_genres(songs, context.reporter, min_tagged_songs);
  return songs;
}

void sort_and_prune_songs(std::vector<Song>& songs, const DatasetRequest& request,
                          ProgressReporter& reporter) {
  const std::size_t min_songs = request.min_songs > 0 ? request.min_songs
                                : resolve_label_source(request.source) == LabelSource::tags ? min_tagged_songs
                                                                                            : 2;
  // Folds and estimators depend on the order of the songs, which must not depend on the order of a table's
  // rows. Songs in memory have no path, so they follow the files in the order given.
  const auto in_memory =
      std::ranges::stable_partition(songs, [](const Song& song) { return song.input().is_file(); });
  std::ranges::stable_sort(songs.begin(), in_memory.begin(), {}, &Song::path);
  drop_rare_genres(songs, reporter, min_songs);
}

Dataset load_dataset(std::vector<Song> songs, const DatasetRequest& request, const Context& context) {
  // Prune before reading any file, to fail early, and again once songs of the other modality are removed.
  sort_and_prune_songs(songs, request, context.reporter);
  const features::Modality kind = identify_songs(songs, request.modality, context);
  sort_and_prune_songs(songs, request, context.reporter);
  find_duplicates(songs, kind, context);
  return {kind, std::move(songs)};
}

}  // namespace genrekit::dataset
