#pragma once

// Matches a file to its journal entry, even after the file was moved, copied or edited.

#include <set>
#include <unordered_map>

#include "tags/journal.hpp"

namespace genrekit::tags {

/// The pointers refer to entries of the History.
struct Origin {
  /// The latest entry for this file. Its genres may have been edited since.
  const JournalEntry* entry = nullptr;

  /// If `entry` is null: entries with the same audio and genres that may be its source, newest first.
  std::vector<const JournalEntry*> candidates{};

  /// The genres are an unconfirmed prediction. This is true in ambiguous cases.
  bool written_by_model = false;

  /// If `entry` is null: another file has the same audio and genres.
  bool has_duplicate = false;
};

/// An indexed snapshot of the journal.
class History {
 public:
  explicit History(std::vector<JournalEntry> entries);

  /// Returns whether any entry has these genres. If none has, they are the user's.
  [[nodiscard]] bool contains_genres(const Genres& genres) const;

  /// `genres` are the file's current genres. An unmodified file is not opened. `cache` may be null.
  [[nodiscard]] Origin find_origin(const Path& path, const Genres& genres, storage::Cache* cache) const;

  /// Returns the latest entry of the file if it has not been modified since, or null.
  [[nodiscard]] const JournalEntry* find_unmodified(const FileIdentity& file) const;

  /// Returns null if no entry has this `id`.
  [[nodiscard]] const JournalEntry* find_entry(std::int64_t id) const;

 private:
  std::vector<JournalEntry> entries_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> indices_by_audio_hash_;  ///< Newest first.
  std::unordered_map<std::string, std::size_t> last_index_by_file_id_;
  std::set<std::string> genre_keys_;
};

/// Returns the entry with which to undo the file's genres, or null if it is ambiguous. `claimed` contains the
/// paths of entries that are already matched to other files.
const JournalEntry* resolve_entry(const Origin& origin, const GenreFile& file,
                                  const std::set<Path>& claimed = {});

}  // namespace genrekit::tags
