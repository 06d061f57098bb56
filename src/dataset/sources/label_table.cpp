#include "dataset/sources/label_table.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "core/error.hpp"
#include "core/genre_names.hpp"
#include "core/text.hpp"
#include "dataset/sources/columns.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

using NameList = std::initializer_list<std::string_view>;

struct TableHeader {
  char separator = ',';
  CsvRow row;
  Column path, genre, artist, split, fold;
};

enum class RequiredColumns : std::uint8_t { path, path_and_genre };

Column find_label_column(const CsvRow& row, const std::string& name) {
  return find_column(row, get_label_columns().at(name));
}

TableHeader parse_header(const CsvRow& row, char separator) {
  return {.separator = separator,
          .row = row,
          .path = find_label_column(row, "path"),
          .genre = find_label_column(row, "genre"),
          .artist = find_label_column(row, "artist"),
          .split = find_label_column(row, "split"),
          .fold = find_label_column(row, "fold")};
}

/// Returns the first row that names the `required` columns. Rows above it are titles.
std::optional<TableHeader> find_table_header(std::string_view text, RequiredColumns required) {
  for (const char separator : csv_separators) {
    for (const CsvRow& row : parse_csv(text, separator, max_title_rows)) {
      const Column path = find_label_column(row, "path");
      const Column genre = path ? find_label_column(row, "genre") : Column();
      if (required == RequiredColumns::path ? !path : !genre) continue;
      return parse_header(row, separator);
    }
  }
  return {};
}

std::string_view validate_text(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw Error(
        "is not UTF-8 text; give a directory of genre directories, or save the table as \"CSV UTF-8\"");
  }
  return strip_byte_order_mark(bytes);
}

std::vector<CsvRow> parse_data_rows(const TableHeader& header, std::string_view text) {
  std::vector<CsvRow> rows = parse_csv(text, header.separator);
  std::erase_if(
      rows, [&](const CsvRow& row) { return row.line <= header.row.line || row.cells == header.row.cells; });
  return rows;
}

bool is_held_out(std::string_view split, std::size_t line) {
  const std::string key = normalize_name(split);
  if (key == "test" || key == "testing") return true;
  const NameList training{"", "train", "training", "valid", "validation", "val", "dev"};
  if (std::ranges::find(training, key) != training.end()) return false;
  throw Error("line {}: the split '{}' is none of train, valid and test", line, split);
}

using InputResolver = std::function<Input(const CsvRow&)>;

Song read_song(const CsvRow& row, const TableHeader& header, const InputResolver& get_input) {
  check_cell_count(row, header.row.cells.size(), header.separator);
  if (!is_utf8(get_cell(row, header.genre))) {
    throw Error("line {}: the genre '{}' is not UTF-8; save the table as \"CSV UTF-8\"", row.line,
                get_cell(row, header.genre));
  }
  if (normalize_whitespace(get_cell(row, header.path)).empty())
    throw Error("line {}: the path column is empty, but the genre column is not", row.line);
  Song song;
  const Input input = get_input(row);
  song.path = input.name();
  song.data = input.data();
  song.genres = parse_genres(get_cell_value(row, header.genre));
  if (header.artist) song.artist = normalize_whitespace(get_cell_value(row, header.artist));
  song.held_out = is_held_out(get_cell(row, header.split), row.line);
  song.fold = normalize_name(get_cell_value(row, header.fold));
  return song;
}

std::vector<Song> read_songs(const std::vector<CsvRow>& rows, const TableHeader& header,
                             ProgressReporter& reporter, const InputResolver& get_input) {
  std::vector<Song> songs;
  std::map<std::string, std::size_t> index_by_path;
  std::vector<std::size_t> unlabeled_lines;
  for (const CsvRow& row : rows) {
    if (parse_genres(get_cell_value(row, header.genre)).empty()) {
      if (!normalize_whitespace(get_cell(row, header.path)).empty()) unlabeled_lines.push_back(row.line);
      continue;
    }
    Song song = read_song(row, header, get_input);
    if (!songs.empty() && song.fold.empty() != songs.front().fold.empty()) {
      throw Error("line {}: some songs have a fold and some have none; fill the column or remove it",
                  row.line);
    }
    const auto [position, is_new] = index_by_path.emplace(song.path.lexically_normal(), songs.size());
    if (is_new) {
      songs.push_back(std::move(song));
      continue;
    }
    Song& first = songs[position->second];
    if (first.held_out != song.held_out || first.fold != song.fold) {
      throw Error("line {}: '{}' is listed before in another split or fold", row.line,
                  get_cell(row, header.path));
    }
    first.genres.insert(first.genres.end(), song.genres.begin(), song.genres.end());
  }
  if (!unlabeled_lines.empty()) {
    reporter.report_warning(std::format("left out {} with no genre, first at line {}",
                                        format_count(unlabeled_lines.size(), "row"),
                                        unlabeled_lines.front()));
  }
  return songs;
}

}  // namespace

const std::map<std::string, std::vector<std::string_view>>& get_label_columns() {
  static const std::map<std::string, std::vector<std::string_view>> columns{
      {"path", {"path", "filepath", "file path", "file", "filename", "file name"}},
      {"genre", {"genre", "genres", "label", "labels"}},
      {"artist", {"artist", "artists"}},
      {"split", {"split"}},
      {"fold", {"fold"}}};
  return columns;
}

TableColumns parse_columns(std::string_view text, const Path& directory) {
  text = validate_text(text);
  std::optional<TableHeader> header = find_table_header(text, RequiredColumns::path_and_genre);
  if (!header) header = find_table_header(text, RequiredColumns::path);
  if (!header) throw Error("no row names the column 'path'; a table of songs starts with such a header");
  std::map<std::string, Column> indices;
  for (const auto& [name, headers] : get_label_columns()) {
    if (const Column position = find_column(header->row, headers); position && name != "path")
      indices[name] = position;
  }
  TableColumns columns{{"path", {}}};
  for (const CsvRow& row : parse_data_rows(*header, text)) {
    if (normalize_whitespace(get_cell(row, header->path)).empty()) continue;
    check_cell_count(row, header->row.cells.size(), header->separator);
    columns["path"].push_back(
        storage::resolve_listed_path(std::string(get_cell(row, header->path)), directory));
    for (const auto& [name, position] : indices) columns[name].emplace_back(get_cell(row, position));
  }
  return columns;
}

std::vector<Song> parse_label_table(std::string_view text, const Path& directory,
                                    ProgressReporter& reporter) {
  text = validate_text(text);
  const std::optional<TableHeader> found = find_table_header(text, RequiredColumns::path_and_genre);
  if (!found)
    throw Error("no row names the columns 'path' and 'genre'; a label table starts with such a header");

  return read_songs(parse_data_rows(*found, text), *found, reporter, [&](const CsvRow& row) {
    return storage::resolve_listed_path(std::string(get_cell(row, found->path)), directory);
  });
}

std::vector<Song> read_song_table(const SongTable& table, ProgressReporter& reporter) {
  constexpr std::size_t first_line = 2;
  CsvRow header{.line = 1, .cells = {"path"}};
  std::vector<CsvRow> rows;
  rows.reserve(table.inputs.size());
  for (const Input& input : table.inputs)
    rows.push_back({.line = first_line + rows.size(), .cells = {input.name()}});
  for (const auto& [name, cells] : table.columns) {
    if (cells.size() != rows.size())
      throw UsageError("there are {} songs and {} values of {}", rows.size(), cells.size(), name);
    header.cells.push_back(name);
    for (auto&& [row, text] : std::views::zip(rows, cells)) row.cells.push_back(text);
  }
  return read_songs(rows, parse_header(header, ','), reporter, [&](const CsvRow& row) {
    const Input& input = table.inputs[row.line - first_line];
    return input.is_file() ? Input(storage::resolve_listed_path(input.name(), {})) : input;
  });
}

}  // namespace genrekit::dataset
