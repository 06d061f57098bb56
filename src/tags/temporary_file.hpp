#pragma once

// Creates the modified copy that replaces a user's file.

#include "tags/open_file.hpp"

namespace genrekit::tags {

/// Distinguishes copies of one recording.
struct FileIdentity {
  Path path;            ///< Canonical.
  std::string file_id;  ///< Inode and birth time: kept by renaming and in-place edits, but not by copying.
  std::int64_t mtime_ns = 0;  ///< Since the Unix epoch. Most moves to another disk keep it.
};

FileIdentity get_file_identity(const Path& path);

/// A synced copy with `splices` applied, and with the original's owner, permissions and extended attributes.
class TemporaryFile : public AtomicFile {
 public:
  /// Throws UnsafeEditError if the attributes cannot be preserved. The path of `original` must be canonical.
  TemporaryFile(const OpenFile& original, const Splices& splices);
};

/// Removes the temporary files of a killed run. The caller must hold the journal lock, so that none is in
/// use.
void remove_temporary_files(const Path& directory);

}  // namespace genrekit::tags
