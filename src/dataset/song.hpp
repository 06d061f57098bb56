#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/input.hpp"

namespace genrekit::dataset {

/// A labeled song, as the user listed it.
struct Song {
  Path path;
  std::vector<std::string> genres;            ///< At least one. A sub-genre is written "Rock > Punk".
  std::optional<std::string> artist;          ///< Empty if the list has no artists; the tag is then used.
  bool held_out = false;                      ///< Its split is `test`.
  std::string fold;                           ///< Empty when the list has no folds.
  std::optional<std::uint64_t> content_hash;  ///< Set once the file has been read.
  /// Equal for duplicates and near duplicates within one list. Empty until they have been detected.
  std::optional<std::uint64_t> duplicate_group;
  std::uint64_t canonical_hash = 0;  ///< Identifies a model's training songs; set with `content_hash`.
  Input::Data data{};                ///< For a song in memory, whose `path` is only a display name.

  [[nodiscard]] Input input() const { return {path, data}; }
};

}  // namespace genrekit::dataset
