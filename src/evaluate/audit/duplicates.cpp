// Audit checks based on duplicate groups and artists.

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "evaluate/audit/checks.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

constexpr std::size_t min_song_count = 10;

/// Returns the groups of two or more songs with equal keys, largest first.
template <class KeyFunction>
std::vector<Indices> group_by_key(std::size_t song_count, KeyFunction get_key) {
  std::map<std::uint64_t, Indices> by_key;
  for (std::size_t song = 0; song < song_count; ++song) {
    if (const std::optional<std::uint64_t> key = get_key(song)) by_key[*key].push_back(song);
  }
  std::vector<Indices> sets;
  for (auto& [key, songs] : by_key) {
    if (songs.size() > 1) sets.push_back(std::move(songs));
  }
  std::ranges::sort(sets, [](const Indices& a, const Indices& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  return sets;
}

/// Returns text such as "2 in test, 1 in train", or an empty string if all songs are in one category.
std::string format_distribution(const Indices& songs, const std::vector<std::string>& categories) {
  std::map<std::string, std::size_t> counts;
  for (const std::size_t song : songs) ++counts[categories[song]];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [category, count] : counts) parts.push_back(std::format("{} in {}", count, category));
  return parts.size() > 1 ? join(parts, ", ") : "";
}

}  // namespace

Findings check_duplicates(const std::vector<dataset::Song>& songs) {
  const std::vector<std::string> partitions = get_partition_names(songs);
  std::vector<std::string> labels;
  for (const dataset::Song& song : songs) {
    std::vector<std::string> genres = song.genres;
    std::ranges::sort(genres);
    labels.push_back(join(genres, "|"));
  }
  Findings findings;
  for (const Indices& duplicates :
       group_by_key(songs.size(), [&](std::size_t i) { return songs[i].content_hash; })) {
    findings.push_back(
        {Check::exact_duplicate, std::format("{} identical copies", duplicates.size()), duplicates});
  }
  for (const Indices& duplicates :
       group_by_key(songs.size(), [&](std::size_t i) { return songs[i].duplicate_group; })) {
    std::set<std::optional<std::uint64_t>> versions;
    for (const std::size_t song : duplicates) versions.insert(songs[song].content_hash);
    if (versions.size() > 1)
      findings.push_back({Check::near_duplicate, format_count(versions.size(), "version"), duplicates});
    if (const std::string text = format_distribution(duplicates, labels); !text.empty())
      findings.push_back({Check::conflicting_labels, text, duplicates});
    if (const std::string text = format_distribution(duplicates, partitions); !text.empty())
      findings.push_back({Check::duplicate_leak, text, duplicates});
  }
  return findings;
}

Findings check_distribution(const std::vector<dataset::Song>& songs) {
  std::vector<dataset::Song> artists_only(songs.size());
  for (std::size_t i = 0; i < songs.size(); ++i) artists_only[i].artist = songs[i].artist;
  const Indices artist_groups = dataset::group_songs(artists_only);
  const std::vector<std::string> partitions = get_partition_names(songs);
  Findings findings;
  for (const Indices& artist_songs :
       group_by_key(songs.size(), [&](std::size_t i) { return artist_groups[i]; })) {
    if (const std::string text = format_distribution(artist_songs, partitions); !text.empty())
      findings.push_back(
          {Check::artist_leak, songs[artist_songs.front()].artist.value_or("") + ": " + text, artist_songs});
  }

  const auto [genres, labels] = dataset::encode_labels(songs);
  const std::vector<Indices> independent = select_representatives(songs, labels);
  const std::vector<Indices> members = learn::group_rows_by_class(labels);
  for (std::size_t genre = 0; genre < genres.size(); ++genre) {
    const std::size_t size = members[genre].size();
    const std::size_t groups = independent[genre].size();
    if (size >= min_song_count && groups >= min_group_count) continue;
    std::string summary = std::format("{}: {}", genres[genre], format_count(size, "song"));
    if (groups < size) summary += std::format(", or {} counting each artist and duplicate once", groups);
    findings.push_back({Check::tiny_genre, summary, members[genre]});
  }
  return findings;
}

std::vector<Indices> select_representatives(const std::vector<dataset::Song>& songs,
                                            const learn::Labels& labels) {
  const Indices groups = dataset::group_songs(songs);
  // Sorting by content hash gives a pseudo-random choice that is independent of the list order.
  Indices order = learn::make_index_range(songs.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t song) { return songs[song].content_hash; });
  std::set<std::pair<std::size_t, std::size_t>> seen;
  std::vector<Indices> selected(labels.class_count);
  for (const std::size_t song : order) {
    if (!songs[song].content_hash) continue;
    for (const std::size_t genre : labels.row_classes[song]) {
      if (seen.emplace(genre, groups[song]).second) selected[genre].push_back(song);
    }
  }
  return selected;
}

}  // namespace genrekit::evaluate
