#include "dataset/sources/columns.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace genrekit::dataset {

std::string_view strip_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

Column find_column(const CsvRow& row, const std::vector<std::string_view>& names) {
  std::vector<std::string> keys;
  keys.reserve(row.cells.size());
  for (const std::string& cell : row.cells) keys.push_back(normalize_name(cell));
  for (const std::string_view name : names) {
    if (std::ranges::count(keys, name) > 1) {
      throw Error("line {}: two columns are named '{}'; rename or remove one", row.line, name);
    }
    if (const auto found = std::ranges::find(keys, name); found != keys.end()) return found - keys.begin();
  }
  return {};
}

std::string_view get_cell(const CsvRow& row, Column column) {
  return column && *column < row.cells.size() ? std::string_view(row.cells[*column]) : std::string_view();
}

std::string_view get_cell_value(const CsvRow& row, Column column) {
  const std::initializer_list<std::string_view> null_markers{
      "#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#null!", "#num!", "n/a", "na", "nan", "null"};
  return std::ranges::find(null_markers, normalize_name(get_cell(row, column))) == null_markers.end()
             ? get_cell(row, column)
             : "";
}

void check_cell_count(const CsvRow& row, std::size_t columns, char separator) {
  for (std::size_t index = columns; index < row.cells.size(); ++index) {
    if (normalize_whitespace(row.cells[index]).empty()) continue;
    throw Error("line {}: {} cells under {} columns; quote a cell that contains '{}'", row.line,
                row.cells.size(), columns, separator);
  }
}

}  // namespace genrekit::dataset
