#include "dataset/sources/label_source_detection.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "dataset/sources/playlists.hpp"
#include "tags/reader.hpp"

namespace genrekit::dataset {
namespace {

/// True if `name` is the artist's initial, a date or a format. Both arguments are normalized keys.
bool is_storage_directory(const std::string& name, const std::string& artist) {
  static const std::set<std::string> generic_names{
      "aac",  "aiff",  "albums", "alac",         "artists",  "compilations", "downloads",
      "flac", "inbox", "itunes", "itunes media", "lossless", "lossy",        "m4a",
      "mp3",  "mp3s",  "music",  "ogg",          "singles",  "unsorted",     "wav"};
  const bool is_initial = name.size() == 1 && (artist.starts_with(name) || artist.starts_with("the " + name));
  const bool is_range = name.size() == 3 && name[1] == '-';
  const bool is_date = name.size() >= 4 && (name.starts_with("19") || name.starts_with("20")) &&
                       name.find_first_not_of("0123456789-_. ") == name.npos;
  return is_initial || is_range || is_date || generic_names.contains(name);
}

struct LayoutSample {
  std::size_t size = 0;
  std::size_t top_level_count = 0;
  std::size_t non_genre_count = 0;  ///< In a storage, artist or album directory.
  std::size_t tagged_count = 0;     ///< In a subdirectory, with a genre tag.
  std::size_t matching_count = 0;   ///< Those whose tag and directory agree.
  std::set<std::string> directories;
  std::set<std::string> genres;

  void add(const Path& relative_path, const tags::Tags& tags) {
    for (const std::string& genre : tags.genres) genres.insert(normalize_name(genre));
    if (!relative_path.has_parent_path()) {
      ++top_level_count;
      return;
    }
    const std::string name = normalize_name(relative_path.begin()->native());
    directories.insert(name);
    const auto is_in_name = [&](const std::string& tag) {
      return !tag.empty() && name.find(normalize_name(tag)) != name.npos;
    };
    const bool is_genre = tags::are_same_genres(tags.genres, {name});
    if (!is_genre && (is_in_name(tags.artist) || is_in_name(tags.album) ||
                      is_storage_directory(name, normalize_name(tags.artist))))
      ++non_genre_count;
    if (!tags.genres.empty()) ++tagged_count;
    if (is_genre) ++matching_count;
  }
};

LayoutSample sample_layout(const std::vector<Path>& files, const Path& directory, storage::Cache* cache) {
  constexpr std::size_t max_sample_size = 200;
  LayoutSample sample;
  sample.size = std::min(max_sample_size, files.size());
  for (std::size_t i = 0; i < sample.size; ++i) {
    const Path& file = files[i * files.size() / sample.size];
    tags::Tags tags;
    try {
      tags = tags::read_tags(file, cache);
    } catch (const Error&) {
      tags = {};  // The error is reported when the file is analyzed.
    }
    sample.add(file.lexically_relative(directory), tags);
  }
  return sample;
}

/// Returns why the directories are not genres, or an empty view if they may be.
std::string_view find_non_genre_evidence(const LayoutSample& sample) {
  if (sample.top_level_count * 2 > sample.size) return "most of the music is outside the subdirectories";
  if (sample.directories.size() < 2) return "there is only one subdirectory";
  if ((sample.top_level_count + sample.non_genre_count) * 2 > sample.size)
    return "the subdirectories look like artists, albums or storage, not genres";
  return {};
}

}  // namespace

bool should_prefer_tags(const std::vector<Path>& files, const Path& directory, const Context& context) {
  const LayoutSample sample = sample_layout(files, directory, context.cache);
  const std::string_view evidence = find_non_genre_evidence(sample);
  const bool has_tags = sample.genres.size() > 1;
  if (!evidence.empty() && has_tags) {
    context.reporter.report_warning(std::format("{}, so the genre tags are the labels", evidence));
    return true;
  }
  if (has_tags && sample.matching_count * 10 < sample.tagged_count) {
    context.reporter.report_warning(
        "the directory names are taken as the genres, but the genre tags say otherwise; --labels tags learns "
        "those");
  } else if (!evidence.empty() && list_playlists(directory).size() > 1) {
    context.reporter.report_warning(
        std::format("{}, and there are playlists: --labels playlists learns from those", evidence));
  }
  return false;
}

}  // namespace genrekit::dataset
