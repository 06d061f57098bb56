#include "dataset/alias_rows.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "dataset/sources/columns.hpp"
#include "tags/reader.hpp"

namespace genrekit::dataset {
namespace {

/// A separator that text never contains, so that each line is one cell.
constexpr char no_separator = '\x1F';

struct AliasColumns {
  char separator = ',';
  CsvRow header;
  Column alias = 0, genre = 1, parent = 2;
};

bool is_blank(const std::string& cell) { return normalize_whitespace(cell).empty(); }

bool is_comment(const CsvRow& row) {
  return std::ranges::all_of(row.cells, is_blank) || normalize_whitespace(row.cells.front()).starts_with('#');
}

std::optional<AliasColumns> find_alias_header(std::string_view text) {
  for (const char separator : csv_separators) {
    for (const CsvRow& row : parse_csv(text, separator, max_title_rows)) {
      const Column genre =
          find_column(row, {"genre", "to", "new", "name", "canonical", "sub-genre", "subgenre"});
      const Column alias = find_column(row, {"alias", "aliases", "spelling", "from", "old", "tag"});
      const Column parent = find_column(row, {"parent", "parent genre"});
      if (genre ? alias || parent : alias && parent)
        return AliasColumns{separator, row, alias, genre, parent};
    }
  }
  return {};
}

/// Returns the position and length of the operator between an alias and its genre.
std::pair<std::size_t, std::size_t> find_arrow(std::string_view line) {
  for (const std::string_view arrow : {"=>", "->", "\u2192", "="}) {
    if (const std::size_t position = line.find(arrow); position != line.npos) return {position, arrow.size()};
  }
  return {line.npos, 0};
}

std::string parse_single_genre(std::string_view cell, std::size_t line) {
  const std::vector<std::string> genres = tags::parse_tag_genres({std::string(cell)});
  if (genres.size() > 1)
    throw Error("line {}: '{}' lists several genres, but an alias maps to exactly one", line,
                normalize_whitespace(cell));
  return genres.empty() ? "" : genres.front();
}

AliasRow make_alias_row(std::size_t line, std::string_view aliases, const std::string& genre) {
  AliasRow row{line, tags::parse_tag_genres({std::string(aliases)}), genre};
  if (genre.empty()) throw Error("line {}: there is no genre; to ignore a name, give it the genre '-'", line);
  return row;
}

std::vector<AliasRow> parse_table_rows(std::string_view text, const AliasColumns& columns) {
  std::vector<AliasRow> rows;
  const std::size_t width = columns.header.cells.empty() ? 3 : columns.header.cells.size();
  for (const CsvRow& row : parse_csv(text, columns.separator)) {
    if (row.line <= columns.header.line || row.cells == columns.header.cells || is_comment(row)) continue;
    check_cell_count(row, width, columns.separator);
    const std::string parent = parse_single_genre(get_cell_value(row, columns.parent), row.line);
    std::string genre = parse_single_genre(get_cell_value(row, columns.genre), row.line);
    std::string_view aliases = get_cell(row, columns.alias);
    if (genre.empty()) genre = parse_single_genre(std::exchange(aliases, ""), row.line);
    if (genre.empty()) continue;
    rows.push_back(make_alias_row(row.line, aliases, parent.empty() ? genre : join_levels({parent, genre})));
  }
  return rows;
}

/// A "#" next to a word, as in "C# Minor" or "#1 Hits", does not start a comment.
std::string_view strip_comment(std::string_view line) {
  return line.substr(0, std::min(line.find(" # "), line.find("\t# ")));
}

std::vector<AliasRow> parse_line_rows(const std::vector<CsvRow>& lines) {
  std::vector<AliasRow> rows;
  for (const CsvRow& line : lines) {
    const std::string_view text = strip_comment(line.cells.front());
    const auto [position, length] = find_arrow(text);
    const bool has_arrow = position != text.npos;
    const std::string_view genre = has_arrow ? text.substr(position + length) : text;
    rows.push_back(make_alias_row(line.line, text.substr(0, has_arrow ? position : 0),
                                  parse_single_genre(genre, line.line)));
    const bool is_empty_rule =
        rows.back().aliases.empty() && get_top_level(rows.back().genre) == rows.back().genre;
    if (is_empty_rule || find_arrow(genre).first != genre.npos)
      throw Error("line {}: '{}' is neither 'Alias = Genre' nor 'Parent > Genre'; a comment starts with #",
                  line.line, normalize_whitespace(text));
  }
  return rows;
}

}  // namespace

std::vector<AliasRow> parse_alias_rows(std::string_view text) {
  if (text.find('\0') != text.npos || !is_utf8(text))
    throw Error("is not UTF-8 text; save it as UTF-8, or as \"CSV UTF-8\"");
  text = strip_byte_order_mark(text);
  if (const auto columns = find_alias_header(text)) return parse_table_rows(text, *columns);

  std::vector<CsvRow> lines = parse_csv(text, no_separator);
  std::erase_if(lines, is_comment);
  const auto has_arrow = [](const CsvRow& line) { return find_arrow(line.cells.front()).second > 0; };
  if (lines.empty() || std::ranges::any_of(lines, has_arrow)) return parse_line_rows(lines);
  // A table without a header has its separator in every line.
  for (const char separator : {'\t', ';', ','}) {
    const auto has_separator = [&](const CsvRow& line) {
      return line.cells.front().find(separator) != std::string::npos;
    };
    if (std::ranges::all_of(lines, has_separator)) return parse_table_rows(text, {separator, {}});
  }
  return parse_line_rows(lines);
}

}  // namespace genrekit::dataset
