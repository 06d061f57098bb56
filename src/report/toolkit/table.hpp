#pragma once

// Rows of results, as aligned text, CSV or JSON.

#include "report/toolkit/json.hpp"

namespace genrekit::report {

class Cell {
 public:
  Cell() = default;

  /// Control characters are escaped on a terminal, and in CSV a leading ' prevents formula injection.
  template <std::convertible_to<std::string_view> Text>
  Cell(const Text& text) : display_text_(text), exact_text_(text) {}
  Cell(std::size_t count);

  /// The value is rounded for display, and exact in CSV and JSON. NaN gives an empty cell.
  static Cell number(double value, int decimals);
  static Cell percent(double fraction);

  /// In CSV, a path that looks like a formula gets a leading ./ so that it remains a valid path.
  static Cell path(const std::string& path);

  [[nodiscard]] bool is_number() const { return type_ == Type::number; }
  [[nodiscard]] std::string to_text() const;
  [[nodiscard]] std::string to_csv() const;
  [[nodiscard]] Json to_json() const;

 private:
  enum class Type { text, path, number };

  Type type_ = Type::text;
  std::string display_text_;
  std::string exact_text_;
};

using Cells = std::vector<Cell>;

struct Table {
  std::vector<std::string> header;  ///< May be empty for `format_table`.
  std::vector<Cells> rows{};
};

/// Each result ends with a newline. `format_table` omits columns whose cells are all empty.
std::string format_table(const Table& table);
std::string table_to_csv(const Table& table);
std::string table_to_json_lines(const Table& table);
std::string format_csv_line(const Cells& cells);

}  // namespace genrekit::report
