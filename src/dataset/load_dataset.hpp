#pragma once

// The entry point of this directory: from a user's request to identified, labeled songs.

#include "dataset/dataset.hpp"
#include "dataset/songs.hpp"

namespace genrekit::dataset {

struct DatasetRequest {
  DataSource source;
  std::optional<features::Modality> modality;  ///< Selects one from a collection with both.
  std::size_t min_songs = 0;  ///< Smaller genres are dropped; 0 selects the source's default.
};

struct Dataset {
  features::Modality modality;
  std::vector<Song> songs;
};

/// Lists the labeled songs of `request.source`, without reading their music.
std::vector<Song> list_labeled_songs(const DatasetRequest& request, const Context& context);

/// If under 10% of the songs have several genres, keeps only their first, so that they do not make the model
/// multi-label.
void drop_rare_multi_labels(std::vector<Song>& songs, ProgressReporter& reporter);

/// Sorts the songs by path, and drops the genres with too few songs.
void sort_and_prune_songs(std::vector<Song>& songs, const DatasetRequest& request,
                          ProgressReporter& reporter);

/// Reads the result of `list_labeled_songs`, which the caller may have filtered: detects the modality, and
/// sets each song's hashes, artist and duplicate group. Genres with too few songs are dropped.
Dataset load_dataset(std::vector<Song> songs, const DatasetRequest& request, const Context& context);

}  // namespace genrekit::dataset
