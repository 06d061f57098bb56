#include "report/chords/format.hpp"

#include <cmath>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

constexpr std::size_t chords_per_line = 4;

double round_to_fraction(double value, double denominator) {
  return std::round(value * denominator) / denominator + 0.0;
}  // Adding 0.0 turns -0 into 0.
double to_milliseconds(Seconds time) { return round_to_fraction(time.value, 1000); }
double to_cents(double tuning) { return round_to_fraction(100 * tuning, 1); }
double to_reference_frequency(double tuning) { return round_to_fraction(440 * std::exp2(tuning / 12), 10); }

std::string format_harte_label(const audio::TimedChord& segment, const audio::ChordSheet& sheet) {
  return audio::format_harte_label(segment.chord, sheet.key.value_or(Key()));
}

std::string format_time(Seconds time) {
  const long tenths = std::lround(time.value * 10);
  return std::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
}

}  // namespace

std::string format_chord_sheet(const app::SongChords& song) {
  const audio::ChordSheet& sheet = song.sheet;
  std::string text = escape_unprintable(song.path);
  if (!sheet.key) return text + ": " + (song.message.empty() ? "no chords were heard" : song.message) + '\n';
  text += "\nKey: " + audio::format_key(*sheet.key) + '\n';
  if (sheet.tuning)
    text += std::format("Tuning: A = {:.1f} Hz ({:+} cents)\n", to_reference_frequency(*sheet.tuning),
                        to_cents(*sheet.tuning));
  const std::size_t width = format_time(sheet.chords.back().start).size();
  Table lines;
  for (std::size_t i = 0; i < sheet.chords.size(); ++i) {
    if (i % chords_per_line == 0) lines.rows.emplace_back();
    const audio::TimedChord& segment = sheet.chords[i];
    lines.rows.back().emplace_back(std::format("{:>{}} {:<8}", format_time(segment.start), width,
                                               audio::format_chord_symbol(segment.chord, *sheet.key)));
  }
  return text + '\n' + format_table(lines);
}

std::vector<Cells> make_chord_rows(const audio::ChordSheet& sheet) {
  std::vector<Cells> rows;
  rows.reserve(sheet.chords.size());
  for (const audio::TimedChord& segment : sheet.chords) {
    rows.push_back({Cell::number(to_milliseconds(segment.start), 3),
                    Cell::number(to_milliseconds(segment.end), 3), format_harte_label(segment, sheet)});
  }
  return rows;
}

std::string format_lab_file(const audio::ChordSheet& sheet) {
  std::string text;
  for (const Cells& row : make_chord_rows(sheet))
    text += std::format("{} {} {}\n", row[0].to_text(), row[1].to_text(), row[2].to_text());
  return text;
}

Json chords_to_json(const app::SongChords& song) {
  const audio::ChordSheet& sheet = song.sheet;
  Json::Members members = make_path_members(song.path);
  members.emplace_back("status", to_string(song.status));
  members.emplace_back("key", sheet.key ? Json(audio::format_key(*sheet.key)) : Json());
  members.emplace_back("tuning_hz", sheet.tuning ? Json(to_reference_frequency(*sheet.tuning)) : Json());
  members.emplace_back("tuning_cents", sheet.tuning ? Json(to_cents(*sheet.tuning)) : Json());
  members.emplace_back(
      "chords", Json::array(make_chord_rows(sheet), [](const Cells& row) {
        return Json::object(
            {{"start", row[0].to_json()}, {"end", row[1].to_json()}, {"chord", row[2].to_json()}});
      }));
  if (!song.message.empty()) members.emplace_back("message", song.message);
  if (!song.repairs.empty()) members.emplace_back("notes", Json::array(song.repairs));
  return Json::object(members);
}

}  // namespace genrekit::report
