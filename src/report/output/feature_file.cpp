#include "report/output/feature_file.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "app/patterns.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/output/exports.hpp"
#include "report/toolkit/table.hpp"
#include "storage/directories.hpp"

namespace genrekit::report {
namespace {

std::string quote_arff(std::string_view text) {
  return '\'' + join(split(join(split(escape_unprintable(text), '\\'), "\\\\"), '\''), "\\'") + '\'';
}

class FeatureFile {
 public:
  enum class Format : std::uint8_t { csv, npy, arff, svm };

  static Format detect_format(const Path& path);

  /// `columns` is empty for tokens without a fitted vocabulary. `genres` lists every genre of the songs.
  /// Throws UsageError if the format cannot store the feature type.
  FeatureFile(const Path& path, FeatureType feature_type, const std::vector<std::string>& columns,
              std::vector<std::string> genres);

  /// Returns the number of rows written: one, or one for each frame, or one for each token in CSV.
  std::size_t add(const dataset::Song& song, const Features& features);
  void finish();

  [[nodiscard]] std::size_t column_count() const { return std::max(column_count_, token_columns_.size()); }

 private:
  [[nodiscard]] std::string format_header(const std::vector<std::string>& columns) const;
  [[nodiscard]] std::string format_npy_header() const;
  [[nodiscard]] std::string format_line_start(const dataset::Song& song) const;
  [[nodiscard]] std::string format_line_end(const dataset::Song& song) const;
  void add_dense(const dataset::Song& song, MatrixView<const float> rows, Seconds hop);
  void add_tokens(const dataset::Song& song, const Tokens& tokens);

  Format format_;
  FeatureType feature_type_;
  std::vector<std::string> genres_;
  std::size_t column_count_ = 0;
  std::size_t row_count_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> token_columns_;
  AtomicFile file_;
};

FeatureFile::Format FeatureFile::detect_format(const Path& path) {
  const std::string extension = storage::get_extension(path);
  if (extension == ".csv") return Format::csv;
  if (extension == ".npy") return Format::npy;
  if (extension == ".arff") return Format::arff;
  return Format::svm;
}

FeatureFile::FeatureFile(const Path& path, FeatureType feature_type, const std::vector<std::string>& columns,
                         std::vector<std::string> genres)
    : format_(detect_format(path)), feature_type_(feature_type), genres_(std::move(genres)), file_(path) {
  if (feature_type == FeatureType::tokens && (format_ == Format::npy || format_ == Format::arff)) {
    throw UsageError("these features are sparse counts; write them as .svm or .csv");
  }
  const auto names = app::flatten_column_names(feature_type, columns);
  column_count_ = names.size();
  file_.write(format_header(names));
}

std::string FeatureFile::format_npy_header() const {
  constexpr std::size_t length =
      118;  // With the 10-byte prefix this is a multiple of 64, and it fits any shape.
  const auto fields =
      std::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {})}}", row_count_, column_count_);
  return std::string("\x93NUMPY\x01\x00", 8) + char{length} + '\0' +
         std::format("{:<{}}\n", fields, length - 1);
}

std::string FeatureFile::format_header(const std::vector<std::string>& columns) const {
  if (format_ == Format::npy) return format_npy_header();
  if (format_ == Format::svm) return {};
  std::vector<std::string> numeric_columns =
      feature_type_ == FeatureType::tokens ? std::vector<std::string>{"token", "count"} : columns;
  if (feature_type_ == FeatureType::frames) numeric_columns.insert(numeric_columns.begin(), "seconds");
  if (format_ == Format::csv) {
    Cells cells{"path"};
    cells.insert(cells.end(), numeric_columns.begin(), numeric_columns.end());
    if (!genres_.empty()) cells.emplace_back("genre");
    return format_csv_line(cells);
  }
  std::string text = "@relation genrekit\n@attribute path string\n";
  for (const std::string& column : numeric_columns)
    text += std::format("@attribute {} numeric\n", quote_arff(column));
  std::vector<std::string> classes;
  classes.reserve(genres_.size());
  for (const std::string& genre : genres_) classes.push_back(quote_arff(genre));
  if (!classes.empty()) text += std::format("@attribute genre {{{}}}\n", join(classes, ","));
  return text + "@data\n";
}

std::string FeatureFile::format_line_start(const dataset::Song& song) const {
  if (format_ == Format::csv) return Cell::path(song.path).to_csv();
  if (format_ == Format::arff) return quote_arff(song.path.native());
  std::vector<std::string> classes;
  for (std::size_t i = 0; i < genres_.size(); ++i) {
    if (std::ranges::find(song.genres, genres_[i]) != song.genres.end())
      classes.push_back(std::to_string(i + 1));
  }
  return classes.empty() ? "0" : join(classes, ",");
}

std::string FeatureFile::format_line_end(const dataset::Song& song) const {
  if (genres_.empty() || format_ == Format::svm) return "\n";
  if (format_ == Format::csv) return ',' + Cell(join(song.genres, "|")).to_csv() + '\n';
  return ',' + (song.genres.empty() ? "?" : quote_arff(song.genres.front())) + '\n';
}

void FeatureFile::add_dense(const dataset::Song& song, MatrixView<const float> rows, Seconds hop) {
  row_count_ += rows.rows;
  if (format_ == Format::npy) {
    return file_.write({reinterpret_cast<const char*>(rows.data), rows.rows * rows.columns * sizeof(float)});
  }
  const std::string start = format_line_start(song);
  const std::string end = format_line_end(song);
  std::string line;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    line = start;
    if (feature_type_ == FeatureType::frames && format_ != Format::svm)
      line += std::format(",{:.4f}", hop.value * row);
    for (std::size_t column = 0; column < rows.columns; ++column) {
      const float value = rows.row(row)[column];
      if (format_ != Format::svm) {
        line.append(",").append(format_number(value));
      } else if (value != 0) {
        line.append(" ").append(std::to_string(column + 1)).append(":").append(format_number(value));
      }
    }
    line.append(end);
    file_.write(line);
  }
}

void FeatureFile::add_tokens(const dataset::Song& song, const Tokens& tokens) {
  const std::string start = format_line_start(song);
  const std::string end = format_line_end(song);
  std::vector<std::pair<std::size_t, float>> cells;
  for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
    const std::uint64_t key = tokens.keys[i];
    const auto column =
        column_count_ > 0 ? key : token_columns_.emplace(key, token_columns_.size()).first->second;
    cells.emplace_back(column + 1, tokens.counts[i]);
    if (format_ == Format::csv) {
      file_.write(std::format("{},{},{}{}", start,
                              column_count_ > 0 ? std::to_string(column + 1) : app::format_token(key),
                              format_number(tokens.counts[i]), end));
    }
  }
  row_count_ += format_ == Format::csv ? cells.size() : 1;
  if (format_ == Format::csv) return;
  std::ranges::sort(cells);
  std::string line = start;
  for (const auto& [column, count] : cells) line += std::format(" {}:{}", column, format_number(count));
  file_.write(line + end);
}

std::size_t FeatureFile::add(const dataset::Song& song, const Features& features) {
  const std::size_t before = row_count_;
  const auto add_row = [&](const Vector& row) {
    add_dense(song, {row.data(), 1, row.size(), row.size()}, {});
  };
  if (const auto* vector = std::get_if<Vector>(&features)) {
    add_row(*vector);
  } else if (const auto* frames = std::get_if<Frames>(&features)) {
    add_dense(song, frames->values.view(), frames->hop);
  } else if (const auto* gaussian = std::get_if<Gaussian>(&features)) {
    add_row(app::flatten_gaussian(*gaussian));
  } else {
    add_tokens(song, std::get<Tokens>(features));
  }
  return row_count_ - before;
}

void FeatureFile::finish() {
  if (format_ == Format::npy) file_.overwrite_start(format_npy_header());
  file_.commit();
}

}  // namespace

FeatureExport export_features(app::FeaturesRequest request, const storage::OutputFile& output,
                              const Context& context) {
  storage::require_extension(output.path, {".csv", ".npy", ".arff", ".svm"});
  storage::require_not_input(output.path, request.paths);
  const FeatureFile::Format format = FeatureFile::detect_format(output.path);
  request.directory_labels = format == FeatureFile::Format::arff || format == FeatureFile::Format::svm;
  const app::FeatureSelection selection = app::select_features(request, context);
  storage::require_not_input(output.path, selection.paths);
  storage::require_not_input(output.path, {request.model});
  FeatureExport result{.files = {}, .genres = selection.genres};
  std::optional<FeatureFile> file;
  selection.source.extract_each(
      selection.paths, context, [&](std::size_t index, const features::Analysis& analysis) {
        const dataset::Song& song = selection.songs[index];
        ExportedSong& entry =
            result.files.emplace_back(song.path, analysis.status, analysis.message, result.row_count);
        if (!analysis.features) return;
        if (!file) {
          storage::require_replaceable(output, is_generated_file);
          file.emplace(output.path, get_feature_type(*analysis.features), selection.source.columns(),
                       result.genres);
        }
        result.row_count += entry.row_count = file->add(song, *analysis.features);
      });
  if (!file) {
    const auto readable = std::ranges::find_if(
        result.files, [](const ExportedSong& entry) { return entry.status != Status::error; });
    throw Error("no file has the requested features, so nothing was written{}",
                readable == result.files.end()
                    ? ""
                    : std::format(" ({}: {})", readable->path.string(), readable->message));
  }
  file->finish();
  result.column_count = file->column_count();
  return result;
}

}  // namespace genrekit::report
