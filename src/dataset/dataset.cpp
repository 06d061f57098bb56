#include "dataset/dataset.hpp"

#include <algorithm>
#include <set>

#include "core/genre_names.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "learn/matching.hpp"

namespace genrekit::dataset {

features::Modality identify_songs(std::vector<Song>& songs, std::optional<features::Modality> requested,
                                  const Context& context) {
  std::vector<features::Modality> modalities(songs.size());
  std::vector<std::string> errors(songs.size());
  ProgressCounter progress(context, "Reading", songs.size());
  parallel_for(songs.size(), [&](std::size_t i) {
    try {
      features::SongIdentity identity = features::identify_input(songs[i].input(), context);
      modalities[i] = identity.modality;
      songs[i].content_hash = identity.content_hash;
      songs[i].canonical_hash = identity.canonical_hash;
      songs[i].duplicate_group = identity.content_hash;
      if (!songs[i].artist) songs[i].artist = std::move(identity.artist);
    } catch (const std::runtime_error& error) {
      errors[i] = error.what();
    }
    progress.advance();
  });

  std::vector<Song> kept;
  std::map<features::Modality, std::vector<Path>> files_by_modality;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (!songs[i].content_hash) {
      context.reporter.report_failure(songs[i].path, errors[i]);
    } else if (requested && modalities[i] != requested) {
      continue;
    } else {
      files_by_modality[modalities[i]].push_back(songs[i].path);
    }
    kept.push_back(std::move(songs[i]));
  }
  songs = std::move(kept);
  if (files_by_modality.empty())
    throw Error("no {} file could be read", requested ? features::name(*requested) : "music");
  if (files_by_modality.size() > 1) {
    const auto& audio = files_by_modality[features::Modality::audio];
    const auto& midi = files_by_modality[features::Modality::midi];
    throw Error(
        "the songs mix audio and MIDI ({} such as {}, and {} such as {}), but a model has one modality; "
        "separate them, or choose with --only audio or --only midi",
        format_count(audio.size(), "audio file"), audio.front().string(),
        format_count(midi.size(), "MIDI file"), midi.front().string());
  }
  return files_by_modality.begin()->first;
}

learn::Indices drop_rare_genres(std::vector<Song>& songs, ProgressReporter& reporter, std::size_t min_songs) {
  std::map<std::string, std::size_t> song_counts;
  for (const Song& song : songs) {
    for (const std::string& genre : song.genres) ++song_counts[genre];
  }
  std::vector<std::string> rare;
  std::vector<std::string> common;
  for (const auto& [genre, size] : song_counts)
    (size < min_songs ? rare : common).push_back(std::format("'{}'", genre));
  const char* hint = min_songs > 2 ? ", or lower --min-songs" : "";
  if (!rare.empty()) {
    reporter.report_warning(std::format(
        "left out {} with {} ({}): a genre needs at least {} songs, so add more or merge it with another{}",
        format_count(rare.size(), "genre"), min_songs > 2 ? "too few songs" : "only one song",
        join(rare, ", "), min_songs, hint));
  }
  if (common.size() < 2) {
    const std::string none =
        min_songs > 2 ? "no genre has enough usable songs" : "no genre has more than one usable song";
    throw Error("{}; learning needs at least two genres with at least {} songs each, so add songs{}",
                common.empty() ? none : "there is only one genre, " + common.front(), min_songs, hint);
  }
  learn::Indices kept;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    std::erase_if(songs[i].genres, [&](const std::string& genre) { return song_counts[genre] < min_songs; });
    if (!songs[i].genres.empty()) kept.push_back(i);
  }
  songs = learn::select_items(songs, kept);
  return kept;
}

std::vector<features::Analysis> analyze_songs(const std::vector<Song>& songs,
                                              const features::FeatureUnion& feature_union,
                                              const Context& context) {
  InputList readable;
  for (const Song& song : songs) {
    if (song.content_hash) readable.push_back(song.input());
  }
  std::vector<features::Analysis> results =
      features::analyze_inputs(readable, features::make_feature_selector(feature_union), context);
  std::vector<features::Analysis> analyses(songs.size());
  auto next = results.begin();
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (songs[i].content_hash) analyses[i] = std::move(*next++);
  }
  return analyses;
}

LabelEncoding encode_labels(const std::vector<Song>& songs, std::vector<std::string> known) {
  LabelEncoding result{std::move(known), {}};
  std::map<std::string, std::size_t> class_by_key;
  for (const std::string& genre : result.genres)
    class_by_key.emplace(normalize_name(genre), class_by_key.size());
  std::map<std::string, std::string> genre_by_key;
  for (const Song& song : songs) {
    for (const std::string& genre : song.genres) genre_by_key.emplace(normalize_name(genre), genre);
  }
  for (const auto& [key, genre] : genre_by_key) {
    if (class_by_key.emplace(key, result.genres.size()).second) result.genres.push_back(genre);
  }

  learn::Labels& labels = result.labels;
  labels.class_count = result.genres.size();
  for (const Song& song : songs) {
    auto& classes = labels.row_classes.emplace_back();
    for (const std::string& genre : song.genres) classes.push_back(class_by_key.at(normalize_name(genre)));
    labels.multi_label = labels.multi_label || classes.size() > 1;
  }
  if (std::ranges::any_of(result.genres,
                          [](const std::string& genre) { return get_top_level(genre) != genre; })) {
    std::map<std::string, std::size_t> parents;
    for (const std::string& genre : result.genres) {
      labels.parents.push_back(
          parents.emplace(normalize_name(get_top_level(genre)), parents.size()).first->second);
    }
  }
  return result;
}

std::string get_artist_key(const Song& song) {
  static const std::set<std::string_view> placeholders{
      "unknown", "unknown artist", "<unknown>", "[unknown]", "various", "various artists", "va", "n/a", "-",
      "?"};
  std::string key = normalize_name(song.artist.value_or(""));
  return placeholders.contains(key) ? "" : key;
}

learn::Indices group_songs(const std::vector<Song>& songs) {
  learn::UnionFind groups(songs.size());
  const auto link = [&](auto& first_by_key, const auto& key, std::size_t song) {
    groups.unite(first_by_key.emplace(key, song).first->second, song);
  };
  std::map<std::string, std::size_t> first_by_artist;
  std::map<std::uint64_t, std::size_t> first_by_duplicate_group;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (const std::string artist = get_artist_key(songs[i]); !artist.empty())
      link(first_by_artist, artist, i);
    if (const auto recording = songs[i].duplicate_group ? songs[i].duplicate_group : songs[i].content_hash)
      link(first_by_duplicate_group, *recording, i);
  }
  return groups.find_roots();
}

}  // namespace genrekit::dataset
