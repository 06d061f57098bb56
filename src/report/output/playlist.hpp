#pragma once

// M3U playlists of absolute paths, in UTF-8. Each has a checksum line, so that later runs detect edits.

#include "app/predict.hpp"
#include "app/similar.hpp"
#include "storage/output_file.hpp"

namespace genrekit::report {

/// Throws Error if the directory cannot be created or written.
void create_playlist_directory(const Path& directory);

/// Writes each non-empty playlist, and removes and reports the others that an earlier run wrote. Unless
/// `force` is set, edited playlists and all other files are kept. `roots` are the paths that were scanned.
void update_playlists(const storage::OutputFile& directory, const std::vector<Path>& roots,
                      const app::PredictedPlaylists& predicted, ProgressReporter& reporter);

/// Runs `find_similar_songs` and writes the result as a playlist, whose songs must be files.
std::vector<app::SimilarSong> export_similar_songs(const app::SimilarRequest& request,
                                                   const storage::OutputFile& output, const Context& context);

}  // namespace genrekit::report
