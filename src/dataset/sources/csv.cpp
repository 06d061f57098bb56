#include "dataset/sources/csv.hpp"

#include <csv.h>

#include <memory>
#include <optional>

namespace genrekit::dataset {
namespace {

struct ParsedRow {
  std::vector<std::string> cells;
  bool ended = false;
  std::size_t lines = 0;
  std::size_t bytes = 0;
};

void add_cell(void* bytes, std::size_t size, void* row) {
  auto& cell = static_cast<ParsedRow*>(row)->cells.emplace_back();
  if (size > 0) cell.assign(static_cast<const char*>(bytes), size);
}

void end_row(int /*terminator*/, void* row) { static_cast<ParsedRow*>(row)->ended = true; }

struct CsvDialect {
  unsigned char separator;
  unsigned char quote;  ///< 0 for none.
  unsigned char options;
};

/// Parses the first row of `text`, one line at a time. Returns nothing if it is invalid in `dialect`.
std::optional<ParsedRow> parse_first_row(std::string_view text, CsvDialect dialect) {
  csv_parser parser{};
  csv_init(&parser, dialect.options | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, dialect.separator);
  csv_set_quote(&parser, dialect.quote);
  ParsedRow row;
  const auto feed = [&](std::string_view part) {
    return csv_parse(&parser, part.data(), part.size(), add_cell, end_row, &row) == part.size();
  };
  for (; !row.ended; ++row.lines) {
    const std::string_view remaining = text.substr(row.bytes);
    const std::size_t length = std::min(remaining.find_first_of("\r\n"), remaining.size());
    const std::string_view terminator =
        remaining.substr(length, remaining.substr(length).starts_with("\r\n") ? 2 : 1);
    if (remaining.empty() || !feed(remaining.substr(0, length)) ||
        !feed(terminator.empty() ? "\n" : terminator))
      return {};
    row.bytes += length + terminator.size();
  }
  return row;
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator, std::size_t row_limit) {
  const auto delimiter = static_cast<unsigned char>(separator);
  std::vector<CsvRow> rows;
  for (std::size_t line = 1; !text.empty() && rows.size() < row_limit;) {
    auto row = parse_first_row(text, {delimiter, '"', CSV_STRICT});
    if (!row) row = parse_first_row(text, {delimiter, 0, 0});
    if (!row.value().cells.empty()) rows.push_back({line, std::move(row->cells)});
    line += row->lines;
    text.remove_prefix(row->bytes);
  }
  return rows;
}

}  // namespace genrekit::dataset
