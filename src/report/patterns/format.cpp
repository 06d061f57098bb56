#include "report/patterns/format.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

using midi::patterns::LocatedPattern;
using midi::patterns::Occurrence;
using midi::patterns::PatternNote;

double compute_similarity(const Occurrence& occurrence, const LocatedPattern& pattern) {
  return static_cast<double>(occurrence.matched_count) / static_cast<double>(pattern.notes.size());
}

double get_beat(const Occurrence& occurrence) {
  constexpr double scale = 1000;
  return std::round((occurrence.position.offset.value + 1) * scale) / scale;
}

std::string format_tracks(const Occurrence& occurrence) {
  std::vector<std::string> numbers;
  numbers.reserve(occurrence.tracks.size());
  for (const std::uint16_t track : occurrence.tracks) numbers.push_back(std::to_string(track + 1));
  return join(numbers, "+");
}

std::string format_position(const Occurrence& occurrence) {
  return std::format("bar {} beat {:g} track {}{}", occurrence.position.bar + 1, get_beat(occurrence),
                     format_tracks(occurrence),
                     occurrence.transposition == 0 ? "" : std::format(" ({:+})", occurrence.transposition));
}

/// Returns the occurrences with the most matched notes.
std::vector<const Occurrence*> select_best_matches(const LocatedPattern& pattern) {
  std::vector<const Occurrence*> best;
  for (const Occurrence& occurrence : pattern.occurrences) {
    if (!best.empty() && occurrence.matched_count > best.front()->matched_count) best.clear();
    if (best.empty() || occurrence.matched_count == best.front()->matched_count) best.push_back(&occurrence);
  }
  return best;
}

/// Adds the positions of the first 12 occurrences, three on each line.
void add_positions(Table& table, const std::vector<const Occurrence*>& occurrences) {
  constexpr std::size_t positions_per_line = 3;
  constexpr std::size_t max_positions = 4 * positions_per_line;
  for (std::size_t i = 0; i < std::min(max_positions, occurrences.size()); ++i) {
    if (i % positions_per_line == 0) table.rows.push_back({"    "});
    table.rows.back().emplace_back(format_position(*occurrences[i]));
  }
  if (occurrences.size() > max_positions)
    table.rows.push_back({"    ", std::format("and {} more", occurrences.size() - max_positions)});
}

Json pattern_to_json(const LocatedPattern& pattern) {
  const auto note_to_json = [](const PatternNote& note) {
    return Json::object({{"offset", note.offset.value}, {"pitch", note.pitch}});
  };
  const auto occurrence_to_json = [&](const Occurrence& occurrence) {
    return Json::object({{"bar", occurrence.position.bar + 1},
                         {"beat", get_beat(occurrence)},
                         {"tracks", Json::array(occurrence.tracks, [](int track) { return track + 1; })},
                         {"transposition", occurrence.transposition},
                         {"similarity", compute_similarity(occurrence, pattern)}});
  };
  return Json::object({{"token", app::format_token(pattern.token)},
                       {"key", midi::patterns::format_pattern_key(pattern.key)},
                       {"names", midi::patterns::format_note_names(pattern)},
                       {"notes", Json::array(pattern.notes, note_to_json)},
                       {"occurrences", Json::array(pattern.occurrences, occurrence_to_json)}});
}

}  // namespace

Json patterns_to_json(const app::FilePatterns& file) {
  Json::Members members = make_path_members(file.path);
  members.emplace_back("status", to_string(file.status));
  if (file.status != Status::ok) members.emplace_back("message", file.message);
  members.emplace_back("patterns", Json::array(file.patterns, pattern_to_json));
  return Json::object(members);
}

std::string format_patterns(const app::FilePatterns& file) {
  std::string text = escape_unprintable(file.path.native());
  if (file.status != Status::ok) return std::format("{}: {}\n", text, escape_unprintable(file.message));
  text += '\n';
  for (std::size_t rank = 0; rank < file.patterns.size(); ++rank) {
    const LocatedPattern& pattern = file.patterns[rank];
    const auto full_matches = select_best_matches(pattern);
    const std::size_t partial_count = pattern.occurrences.size() - full_matches.size();
    text += std::format("{:>4}  {}\n      {}  {}\n      {}{}:\n", rank + 1,
                        midi::patterns::format_note_names(pattern),
                        midi::patterns::format_pattern_key(pattern.key), app::format_token(pattern.token),
                        format_count(full_matches.size(), "time"),
                        partial_count > 0 ? std::format(", and {} more in part", partial_count) : "");
    Table positions;
    add_positions(positions, full_matches);
    text += format_table(positions);
  }
  return text;
}

std::string format_occurrence_csv_header() {
  return format_csv_line(
      {"path", "rank", "token", "key", "names", "bar", "beat", "tracks", "transposition", "similarity"});
}

void write_occurrence_csv(const app::FilePatterns& file, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t chunk_bytes = 1U << 16U;
  std::string chunk;
  for (std::size_t rank = 0; rank < file.patterns.size(); ++rank) {
    const LocatedPattern& pattern = file.patterns[rank];
    std::string common = format_csv_line({Cell::path(file.path), rank + 1, app::format_token(pattern.token),
                                          midi::patterns::format_pattern_key(pattern.key),
                                          midi::patterns::format_note_names(pattern)});
    common.back() = ',';
    for (const Occurrence& occurrence : pattern.occurrences) {
      chunk += common;
      chunk += format_csv_line({static_cast<std::size_t>(occurrence.position.bar + 1),
                                Cell::number(get_beat(occurrence), 2), format_tracks(occurrence),
                                Cell::number(occurrence.transposition, 0),
                                Cell::percent(compute_similarity(occurrence, pattern))});
      if (chunk.size() > chunk_bytes) write(std::exchange(chunk, {}));
    }
  }
  write(chunk);
}

Table make_match_table(const std::vector<app::FilePatterns>& files) {
  using Rank = std::pair<std::size_t, std::size_t>;
  std::multimap<Rank, Cells, std::greater<>> ranked;
  for (const app::FilePatterns& file : files) {
    for (const LocatedPattern& pattern : file.patterns) {
      const auto best = select_best_matches(pattern);
      ranked.emplace(
          Rank(best.front()->matched_count, best.size()),
          Cells{Cell::path(file.path), pattern.occurrences.size(),
                Cell::percent(compute_similarity(*best.front(), pattern)), format_position(*best.front())});
    }
  }
  Table table{{"path", "times", "closest", "at"}};
  for (auto& [rank, row] : ranked) table.rows.push_back(std::move(row));
  return table;
}

}  // namespace genrekit::report
