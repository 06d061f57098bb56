#pragma once

// The thread-safe table of a library's songs.

#include <mutex>
#include <unordered_map>

#include "dataset/sources/tagged_files.hpp"
#include "model/prediction.hpp"

namespace genrekit::server {

/// A hash of the song's relative path, so it is stable across scans and restarts.
using SongId = std::uint64_t;

struct LibrarySong {
  SongId id = 0;
  std::string name;  ///< Relative to the root directory.
  tags::Tags tags{};
  bool tag_written_by_model = false;
  std::vector<std::string> source_genres{};      ///< Genres from tags, directories or playlists.
  std::vector<std::string> correction{};         ///< Genres set on the page, which take precedence.
  std::optional<features::Modality> modality{};  ///< Absent until the file has been read.
  std::uint64_t content_hash = 0;                ///< Hash of the content without tags; set with `kind`.
  std::uint64_t canonical_hash =
      0;                  ///< The hash by which a model recognizes training songs; set with `kind`.
  bool disputed = false;  ///< The model confidently contradicts the label.
  std::optional<model::Prediction> prediction{};  ///< Has no path, and only the top genres.
  std::size_t revision = 0;

  [[nodiscard]] const std::vector<std::string>& label() const {
    return correction.empty() ? source_genres : correction;
  }
};

using SharedSong = std::shared_ptr<const LibrarySong>;

struct SongChanges {
  std::uint64_t generation = 0;  ///< Changes when songs are removed, after which clients must reload.
  std::size_t revision = 0;      ///< The `revision` argument for the next query.
  bool has_more = false;
  std::vector<SharedSong> songs{};
};

/// Each change assigns a song the next revision number, so that clients can fetch incrementally.
class SongTable {
 public:
  SongTable();

  /// Replaces the set of songs. Songs that were already present keep their data.
  void set_songs(const std::vector<std::string>& names);

  void update(SongId id, const std::function<void(LibrarySong&)>& change);

  /// Throws NotFoundError if `id` is unknown.
  [[nodiscard]] SharedSong find(SongId id) const;

  /// Returns the songs, sorted by relative path.
  [[nodiscard]] std::vector<SharedSong> get_all() const;

  /// Returns the oldest changes after `revision`. A `limit` of 0 returns only the generation and the
  /// revision.
  [[nodiscard]] SongChanges get_changes_since(std::size_t revision, std::size_t limit) const;

  [[nodiscard]] std::size_t size() const;

 private:
  [[nodiscard]] std::size_t find_index(SongId id) const;

  mutable std::mutex mutex_;
  std::vector<SharedSong> songs_;
  std::unordered_map<SongId, std::size_t> index_by_id_;
  std::uint64_t generation_;
  std::size_t revision_ = 0;
};

}  // namespace genrekit::server
