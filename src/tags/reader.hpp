#pragma once

// Reads tags through TagLib.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "core/units.hpp"

namespace genrekit::storage {
class Cache;
}

namespace genrekit::tags {

/// Strings are normalized UTF-8, and empty for missing fields.
struct Tags {
  std::vector<std::string> genres;  ///< As returned by `parse_tag_genres`.
  std::string artist;
  std::string title;
  std::string album;
  std::optional<Seconds> duration;  ///< From the header.
};

/// Detects the format from the contents. MIDI and unknown formats have no tags. With a `cache`, which may be
/// null, an unchanged file is not opened. Throws Error, without the path, if the file cannot be read.
Tags read_tags(const Path& path, storage::Cache* cache = nullptr);

/// Returns every key and value that TagLib shows for the file. Errors are as in `read_tags`.
std::set<std::pair<std::string, std::string>> read_properties(const Path& path);

/// Returns the distinct genres in `values`. ";" and "|" separate genres, and ">" precedes a subgenre.
std::vector<std::string> parse_tag_genres(const std::vector<std::string>& values);

/// Returns whether the lists are equal, ignoring case, whitespace and order.
bool are_same_genres(const std::vector<std::string>& first, const std::vector<std::string>& second);

}  // namespace genrekit::tags
