#include <algorithm>
#include <charconv>
#include <set>

#include "app/features.hpp"
#include "audio/chords/templates.hpp"
#include "core/text.hpp"
#include "midi/io/reader.hpp"
#include "midi/io/writer.hpp"
#include "report/output/exports.hpp"
#include "storage/directories.hpp"

namespace genrekit::report {
namespace {

/// Longer than any CSV header, .lab file or generated MIDI file.
constexpr std::size_t max_inspected_bytes = 8U << 20U;

/// The lines that end in a newline.
std::vector<std::string> split_complete_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  lines.pop_back();
  return lines;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Gapless segments from time 0, in seconds with three decimals, with chords from the recognizer's
/// vocabulary.
bool is_generated_lab(std::string_view text) {
  const auto strip_root = [](const std::string& chord) {
    return chord.substr(std::min(chord.find(':'), chord.size() - 1));
  };
  std::set<std::string> qualities;
  for (const auto& chord : audio::get_chord_states())
    qualities.insert(strip_root(audio::format_harte_label(chord, {})));
  std::string end_time = "0.000";
  for (const std::string& line : split_complete_lines(text)) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() != 3 || fields[0] != end_time || fields[2].empty() ||
        !qualities.contains(strip_root(fields[2])))
      return false;
    end_time = fields[1];
    if (end_time.size() < 5 || end_time.find('.') != end_time.size() - 4) return false;
  }
  return text.ends_with('\n');
}

bool is_generated_csv(std::string_view text) {
  const std::string_view header = text.substr(0, text.find('\n'));
  for (const std::string_view fixed : {"path,token,key,count", "path,token,key,count,column",
                                       "path,token,count", "path,token,count,genre"}) {
    if (header == fixed) return true;
  }
  if (!header.starts_with("path,")) return false;
  std::vector<std::string> columns = split(header.substr(header.find(',') + 1), ',');
  if (columns.back() == "genre") columns.pop_back();
  const bool has_frames = std::erase(columns, "seconds") > 0;
  // A bare word such as "energy" is a column of frames only; in other tables it is the user's.
  return !columns.empty() && std::ranges::all_of(columns, [&](const std::string& column) {
    return (has_frames || column.find_first_of("._>0123456789") != std::string::npos) &&
           app::is_feature_column(column);
  });
}

/// Unsigned class numbers, then index:value pairs whose nonzero values have the shortest float spelling.
bool is_generated_svm(std::string_view text) {
  const auto is_pair = [](const std::string& field) {
    const std::vector<std::string> parts = split(field, ':');
    float value = 0;
    std::from_chars(parts.back().data(), parts.back().data() + parts.back().size(), value);
    return parts.size() == 2 && is_digits(parts[0]) && value != 0 && parts[1] == format_number(value);
  };
  const std::vector<std::string> lines = split_complete_lines(text);
  return !lines.empty() && std::ranges::all_of(lines, [&](const std::string& line) {
    const std::vector<std::string> fields = split(line, ' ');
    return std::ranges::all_of(split(fields.front(), ','), is_digits) &&
           std::all_of(fields.begin() + 1, fields.end(), is_pair);
  });
}

/// Only drum notes, encoded byte for byte as the MIDI writer encodes them.
bool is_generated_midi(const Path& path, std::string_view bytes) {
  const midi::Score score = midi::read_midi(path);
  return score.track_count == 1 && std::ranges::all_of(score.notes, &midi::Note::drum) &&
         midi::write_midi(score) == bytes;
}

}  // namespace

bool is_generated_file(const Path& path) {
  const std::string extension = storage::get_extension(path);
  const std::string text = read_file_prefix(path, max_inspected_bytes);
  const std::string_view head = std::string_view(text).substr(0, 16384);
  if (extension == ".lab") return is_generated_lab(text);
  if (extension == ".csv") return is_generated_csv(text);
  if (extension == ".svm") return is_generated_svm(text);
  if (extension == ".mid" || extension == ".midi") return is_generated_midi(path, text);
  if (extension == ".json" || extension == ".jsonl")
    return head.starts_with(R"({"path": ")") && head.contains(R"(", "token": "0x)");
  // NumPy's own header has a comma before the closing brace.
  if (extension == ".npy")
    return head.substr(0, 128).contains("{'descr': '<f4', 'fortran_order': False, 'shape': (") &&
           head.substr(0, 128).contains(")} ");
  if (extension == ".graphml")
    return head.starts_with("<?xml") && head.contains("</desc>\n  <key id=\"beats\" for=\"node\"");
  if (extension == ".html" || extension == ".htm")
    return head.starts_with("<!doctype html>\n") &&
           head.contains("script-src 'unsafe-inline'; img-src data:\">\n<title>");
  return head.starts_with(R"(<svg xmlns="http://www.w3.org/2000/svg" class="figure" role="img" )") ||
         head.starts_with("digraph rhythm {\n  layout=neato;\n") ||
         head.starts_with("@relation genrekit\n@attribute path string\n");
}

}  // namespace genrekit::report
