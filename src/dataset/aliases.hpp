#pragma once

// The user's alias file: alternative spellings and parents of genres.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace genrekit::dataset {

class Aliases {
 public:
  /// The identity mapping.
  Aliases() = default;

  /// Parses lines such as "DnB = Drum & Bass" and "Rock > Punk", or a table with the columns alias, genre and
  /// parent. Throws Error, with the line number, for invalid syntax, contradictions and cycles.
  static Aliases parse(std::string_view text);

  /// Returns each genre's canonical name with its parents, without duplicates and ignored genres.
  [[nodiscard]] std::vector<std::string> apply(const std::vector<std::string>& genres) const;

 private:
  struct Rule {
    std::string genre;
    std::size_t line = 0;
  };
  using Rules = std::map<std::string, Rule>;  ///< Keyed by the normalized name.

  [[nodiscard]] std::optional<std::string> resolve(const std::string& genre, int steps_left) const;
  [[nodiscard]] std::optional<std::string> resolve_level(const std::string& level, int steps_left) const;

  Rules names_;
  Rules parents_;
};

/// An empty `path` returns no aliases. The message of the Error includes the path.
Aliases load_aliases(const Path& path);

}  // namespace genrekit::dataset
