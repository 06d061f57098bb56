#pragma once

// Helpers shared by label tables and alias tables.

#include <array>
#include <optional>

#include "dataset/sources/csv.hpp"

namespace genrekit::dataset {

inline constexpr std::array csv_separators{',', ';', '\t', '|'};

/// The number of rows that are searched for a header.
inline constexpr std::size_t max_title_rows = 100;

using Column = std::optional<std::size_t>;

std::string_view strip_byte_order_mark(std::string_view text);

/// Returns the column of the first of the lower-case `names` that `row` has. Throws Error if two columns have
/// that name.
Column find_column(const CsvRow& row, const std::vector<std::string_view>& names);

/// Returns an empty view if the column is absent or the row is too short.
std::string_view get_cell(const CsvRow& row, Column column);

/// As `get_cell`, but empty for the null markers of spreadsheets and data frames, such as "#N/A".
std::string_view get_cell_value(const CsvRow& row, Column column);

/// Throws Error if the row has text beyond the table's columns.
void check_cell_count(const CsvRow& row, std::size_t columns, char separator);

}  // namespace genrekit::dataset
