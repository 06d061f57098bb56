#include "report/toolkit/table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include "core/text.hpp"

namespace genrekit::report {

Cell::Cell(std::size_t count)
    : type_(Type::number), display_text_(std::to_string(count)), exact_text_(display_text_) {}

Cell Cell::number(double value, int decimals) {
  Cell cell;
  cell.type_ = Type::number;
  if (!std::isfinite(value)) return cell;
  cell.display_text_ = std::format("{:.{}f}", value, decimals);
  const auto single = static_cast<float>(value);
  cell.exact_text_ = single == value ? format_number(single) : format_number(value);
  return cell;
}

Cell Cell::percent(double fraction) {
  Cell cell = number(fraction, 0);
  if (!cell.exact_text_.empty()) cell.display_text_ = std::format("{:.1f}%", 100 * fraction);
  return cell;
}

Cell Cell::path(const std::string& path) {
  Cell cell(path);
  cell.type_ = Type::path;
  return cell;
}

std::string Cell::to_text() const { return escape_unprintable(display_text_); }

std::string Cell::to_csv() const {
  if (is_number()) return exact_text_;
  std::string text = to_valid_utf8(exact_text_);
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, type_ == Type::path ? "./" : "'");
  // Spreadsheets in some locales also split cells at semicolons and tabs.
  if (text.find_first_of("\",;\t\r\n") == std::string::npos && !text.starts_with(' ') &&
      !text.ends_with(' ')) {
    return text;
  }
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

Json Cell::to_json() const {
  if (!is_number()) return exact_text_;
  double value = NAN;
  std::from_chars(exact_text_.data(), exact_text_.data() + exact_text_.size(), value);
  return value;
}

std::string format_table(const Table& table) {
  struct Column {
    std::size_t width = 0;
    bool is_numeric = false;
  };
  constexpr std::size_t max_column_width =
      80;  // One long cell must not push the other columns off the screen.
  std::vector<Column> columns(table.header.size());
  const auto widen = [&](std::size_t index, const Cell& cell) {
    columns[index].width =
        std::max(columns[index].width, std::min(get_display_width(cell.to_text()), max_column_width));
  };
  for (const Cells& row : table.rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widen(i, row[i]);
      columns[i].is_numeric = !table.header.empty() && (columns[i].is_numeric || row[i].is_number());
    }
  }
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    if (columns[i].width > 0) widen(i, table.header[i]);
  }

  std::string text;
  const auto add_line = [&](const Cells& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (columns[i].width == 0) continue;
      const std::string shown = row[i].to_text();
      const std::string padding(columns[i].width - std::min(columns[i].width, get_display_width(shown)), ' ');
      line.append(columns[i].is_numeric ? padding + shown : shown + padding).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  };
  if (!table.header.empty() && !table.rows.empty()) add_line({table.header.begin(), table.header.end()});
  for (const Cells& row : table.rows) add_line(row);
  return text;
}

std::string format_csv_line(const Cells& cells) {
  std::string line;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) line += ',';
    line += cell.to_csv();
  }
  return line + '\n';
}

std::string table_to_csv(const Table& table) {
  std::string text = format_csv_line({table.header.begin(), table.header.end()});
  for (const Cells& row : table.rows) text += format_csv_line(row);
  return text;
}

std::string table_to_json_lines(const Table& table) {
  std::string text;
  for (const Cells& row : table.rows) {
    Json::Members members;
    for (std::size_t i = 0; i < row.size(); ++i) members.emplace_back(table.header[i], row[i].to_json());
    text += Json::object(members).text() + '\n';
  }
  return text;
}

}  // namespace genrekit::report
