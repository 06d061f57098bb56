#pragma once

// Reads the tags of a library, and separates the user's genres from predicted ones.

#include "core/context.hpp"
#include "tags/reader.hpp"

namespace genrekit::dataset {

struct TaggedFile {
  tags::Tags tags;  ///< As stored in the file.
  /// The user's genres: after aliases, in one spelling, without placeholders such as "Unknown". Empty if
  /// `written_by_model`.
  std::vector<std::string> genres;
  bool written_by_model = false;  ///< The genre tag is an unconfirmed prediction.
  std::string error_message;      ///< Why the file could not be read. It is not reported.
};

/// Returns one result for each file, read on all threads through the cache. `aliases` is a path, or empty.
/// Throws Error if it or the journal cannot be read.
std::vector<TaggedFile> read_tagged_files(const std::vector<Path>& files, const Path& aliases,
                                          const Context& context);

}  // namespace genrekit::dataset
