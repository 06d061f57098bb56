#pragma once

// Converts a list of songs to the class indices, groups and rows that estimators take.

#include "dataset/song.hpp"
#include "features/analysis.hpp"

namespace genrekit::dataset {

/// Sets each song's hashes, and its artist from the tags if the list has none, and returns the songs'
/// modality. Unreadable files are reported and get no hash. Songs not of the `requested` modality are
/// removed; if none is requested, mixed modalities throw Error.
features::Modality identify_songs(std::vector<Song>& songs, std::optional<features::Modality> requested,
                                  const Context& context);

/// Removes genres with fewer than `min_songs` songs, with a warning, and then the songs left without a genre.
/// Returns the original indices of the remaining songs. Throws Error unless two genres remain.
learn::Indices drop_rare_genres(std::vector<Song>& songs, ProgressReporter& reporter,
                                std::size_t min_songs = 2);

/// Returns one analysis for each song. An unreadable one has the status `error`, and is not reported again.
std::vector<features::Analysis> analyze_songs(const std::vector<Song>& songs,
                                              const features::FeatureUnion& feature_union,
                                              const Context& context);

struct LabelEncoding {
  std::vector<std::string> genres;  ///< The name of each class.
  learn::Labels labels;
};

/// Assigns class indices: the `known` genres first, matched case-insensitively, then the rest in name order.
LabelEncoding encode_labels(const std::vector<Song>& songs, std::vector<std::string> known = {});

/// Returns the normalized artist. It is empty for placeholders such as "Unknown Artist", which must not link
/// unrelated songs.
std::string get_artist_key(const Song& song);

/// Returns a group index for each song. Songs with the same artist or duplicate group share one.
learn::Indices group_songs(const std::vector<Song>& songs);

}  // namespace genrekit::dataset
