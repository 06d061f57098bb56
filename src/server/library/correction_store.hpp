#pragma once

#include "server/library/song_table.hpp"
#include "storage/database.hpp"

namespace genrekit::server {

/// Persists corrections and each library's latest model in the user's data directory. Writes are durable when
/// the call returns.
class CorrectionStore {
 public:
  explicit CorrectionStore(Path library);

  /// Looks up by content hash, so a correction follows a moved, copied or retagged file. `song.kind` must be
  /// set.
  [[nodiscard]] std::vector<std::string> find_correction(const LibrarySong& song);

  /// Returns whether the song at this relative path has a correction, without reading the song.
  [[nodiscard]] bool has_correction_at(const std::string& name);

  /// Returns whether a corrected file is missing from its recorded path, in which case any song may be that
  /// file.
  [[nodiscard]] bool has_missing_file();

  /// Returns whether the song, or a copy of it, was tagged with `genres` when it was corrected.
  [[nodiscard]] bool had_tag_when_corrected(const LibrarySong& song, const std::vector<std::string>& genres);

  /// Stores the corrections in one transaction. An empty `genres` removes them.
  void store_corrections(const std::vector<SharedSong>& songs, const std::vector<std::string>& genres);

  /// Returns an empty path if no model was saved.
  [[nodiscard]] Path find_last_model(features::Modality kind);
  void store_last_model(features::Modality kind, const Path& file);

  /// Returns an unused model path in the data directory.
  [[nodiscard]] Path make_unused_model_path(features::Modality kind) const;

 private:
  std::optional<std::string> find_value(const std::string& key);
  void store_entries(const std::vector<std::pair<std::string, std::string>>& entries);

  Path library_;
  Path file_;
  std::mutex mutex_;
  std::optional<storage::Database> database_;  ///< Not created until the first write.
};

}  // namespace genrekit::server
