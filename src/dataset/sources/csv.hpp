#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace genrekit::dataset {

struct CsvRow {
  std::size_t line = 0;  ///< The 1-based line on which the row starts.
  std::vector<std::string> cells;
};

/// Parses at most `row_limit` rows with libcsv, skipping blank lines. Quotes that are invalid CSV, as in
/// `"Heroes" (Live)`, are literal, so that an unbalanced one never consumes the following rows.
std::vector<CsvRow> parse_csv(std::string_view text, char separator,
                              std::size_t row_limit = std::string_view::npos);

}  // namespace genrekit::dataset
