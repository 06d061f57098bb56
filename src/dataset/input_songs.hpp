#pragma once

// Lists the songs for commands that work with or without labels.

#include "core/context.hpp"
#include "dataset/song.hpp"

namespace genrekit::dataset {

struct SongPaths {
  std::vector<Path> paths;  ///< Files, directories and label tables.
  bool subgenres = false;   ///< As for a `DataSource`.
};

/// Decides by the extension.
bool is_label_table(const Path& path);

/// A table labels its songs. So does a directory whose music is all in subdirectories: by their names, or by
/// tags if the names are clearly not genres. Other songs are unlabeled. Throws Error if there are no songs.
std::vector<Song> list_input_songs(const SongPaths& inputs, const Context& context);

/// Labels the unlabeled songs with their genre tags, unless a model wrote those.
void label_remaining_by_tags(std::vector<Song>& songs, const Context& context);

}  // namespace genrekit::dataset
