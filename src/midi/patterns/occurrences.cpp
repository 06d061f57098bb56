#include "midi/patterns/occurrences.hpp"

#include <algorithm>
#include <format>

#include "midi/general_midi.hpp"
#include "midi/patterns/search.hpp"

namespace genrekit::midi::patterns {
namespace {

Beats to_beats(Point point, const PointSet& set) {
  return Beats(point.time() / static_cast<double>(set.grid().value));
}

Occurrence make_occurrence(const Score& score, const Part& part, std::span<const Point> pattern,
                           const Match& match) {
  Occurrence occurrence;
  occurrence.origin = to_beats(pattern.front() + Point::at(match.shift.time(), 0), part.set);
  occurrence.transposition = match.shift.pitch();
  occurrence.matched_count = match.matched_count;
  for (const Point note : pattern) {
    const Point point = note + match.shift;
    if (!part.set.contains(point)) continue;
    if (occurrence.tracks.empty()) {
      // A note slightly before a bar line belongs to the bar into which it was quantized.
      occurrence.start = Ticks(point.time() * score.resolution.value / part.set.grid().value);
      occurrence.position = score.get_bar_position(occurrence.start);
    }
    const std::uint16_t track = score.notes[part.notes[part.set.find_index(point)]].track;
    const auto position = std::ranges::lower_bound(occurrence.tracks, track);
    if (position == occurrence.tracks.end() || *position != track) occurrence.tracks.insert(position, track);
  }
  return occurrence;
}

std::string format_note_name(int pitch, SoundType sound) {
  if (sound == SoundType::pitched) return format_pitch_name(pitch);
  const std::size_t drum = pitch - first_drum_key;
  return drum < drum_key_names.size() ? std::string(drum_key_names[drum]) : std::format("drum_{}", pitch);
}

}  // namespace

std::vector<Occurrence> find_occurrences(const Score& score, const Part& part, std::span<const Point> pattern,
                                         double similarity) {
  std::vector<Occurrence> occurrences;
  for (const Match& match : find_matches(part.set, pattern, get_min_match_count(pattern.size(), similarity)))
    occurrences.push_back(make_occurrence(score, part, pattern, match));
  std::ranges::stable_sort(occurrences, {}, &Occurrence::start);
  return occurrences;
}

LocatedPattern make_located_pattern(std::span<const Point> pattern, const PointSet& set, Ticks resolution) {
  LocatedPattern located;
  located.key = make_pattern_key(pattern, set, resolution);
  located.token = encode_token(located.key);
  for (const Point point : pattern)
    located.notes.push_back({to_beats(point - pattern.front(), set), point.pitch()});
  return located;
}

LocatedPattern locate_pattern(const Score& score, const Discovery& discovery, const Pattern& pattern) {
  const Part& part = discovery.parts[pattern.part];
  LocatedPattern located = make_located_pattern(pattern.points, part.set, discovery.resolution);
  located.occurrences = find_occurrences(score, part, pattern.points, discovery.similarity);
  return located;
}

std::vector<LocatedPattern> locate_token(const Score& score, const Discovery& discovery,
                                         std::uint64_t token) {
  std::vector<LocatedPattern> located;
  for (const Pattern& pattern : std::ranges::equal_range(discovery.patterns, token, {}, &Pattern::token))
    located.push_back(locate_pattern(score, discovery, pattern));
  return located;
}

std::string format_note_names(const LocatedPattern& pattern) {
  std::string names;
  for (std::size_t i = 0; i < pattern.notes.size(); ++i) {
    if (i > 0) names += pattern.notes[i].offset == pattern.notes[i - 1].offset ? '+' : ' ';
    names += format_note_name(pattern.notes[i].pitch, pattern.key.sound);
  }
  return names;
}

}  // namespace genrekit::midi::patterns
