#pragma once

// Parses the line and table formats of an alias file.

#include <string>
#include <string_view>
#include <vector>

namespace genrekit::dataset {

struct AliasRow {
  std::size_t line = 0;
  std::vector<std::string> aliases;  ///< Empty in a row that only sets a parent.
  std::string genre;                 ///< With its parents, as in "Rock > Punk".
};

/// Throws Error, with the line number, for invalid syntax.
std::vector<AliasRow> parse_alias_rows(std::string_view text);

}  // namespace genrekit::dataset
