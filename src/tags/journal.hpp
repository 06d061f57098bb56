#pragma once

// The log of all written genres. It is user data: append-only, and readable by every later version.

#include <mutex>

#include "storage/database.hpp"
#include "tags/genre_file.hpp"

namespace genrekit::tags {

/// The source of a genre. The journal stores these values.
enum class Author : std::uint8_t {
  model,
  manual,     ///< Chosen by the user and written by genrekit.
  confirmed,  ///< Predicted, then confirmed by the user.
  user,       ///< Present before genrekit changed the file.
};

/// The state of a file after one change.
struct JournalEntry {
  std::int64_t id = 0;  ///< Starts at 1 and increases with time.
  Author author = Author::model;
  std::uint64_t audio_hash = 0;  ///< Both hashes are computed by GenreFile.
  std::uint64_t non_genre_hash = 0;
  FileIdentity file;
  std::string replaced_file_id;  ///< While a file still has this id, the change was not applied.
  Genres genres;
  Genres before;            ///< The genres that undo restores.
  Fields previous_fields;   ///< The exact bytes of `before`.
  std::int64_t parent = 0;  ///< The id of the entry that describes `before`, or 0.
};

/// Returns the journal's path in $XDG_DATA_HOME/genrekit or ~/.local/share/genrekit.
Path get_journal_path();

/// Returns the entries, oldest first, or none if there is no journal. Throws Error if it is corrupt or has a
/// later format version.
std::vector<JournalEntry> read_journal();

/// An exclusive lock for writing tags, across processes. The member functions are thread-safe.
class Journal {
 public:
  /// Blocks until the lock is free, and creates the journal if necessary. Errors are as in `read_journal`.
  Journal();

  /// Commits the entry to disk and returns its id.
  std::int64_t add_entry(const JournalEntry& entry);

  /// Records the change and then applies it, or does neither. It fills in the identity and hashes of `entry`.
  void apply_change(const GenreFile& file, const Fields& fields, EditKind kind, JournalEntry entry);

 private:
  FileDescriptor lock_;
  std::mutex mutex_;
  storage::Database database_;
};

}  // namespace genrekit::tags
