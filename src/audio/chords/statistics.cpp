#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "audio/chords/chord.hpp"
#include "audio/chords/recognize.hpp"
#include "core/feature_writer.hpp"

namespace genrekit::audio {
namespace {

/// Total durations in seconds by chord category, and counts of chord changes.
struct ChordTotals {
  double chords = 0;
  double none = 0;
  double inverted = 0;
  double affinity = 0;
  double log_length = 0;
  double log_length_squared = 0;
  std::array<double, qualities.size()> types{};
  std::array<double, 12> major_degrees{};  ///< Chords with a major third, by scale degree.
  std::array<double, 12> minor_degrees{};
  std::array<double, 12> root_motions{};  ///< By ascending root interval in semitones.
  double returns = 0;                     ///< Changes back to the previous root.
};

ChordTotals accumulate_totals(const ChordSheet& sheet) {
  const Key key = sheet.key.value_or(Key());
  ChordTotals sums;
  std::optional<std::size_t> root, previous_root;
  for (const auto& [start, end, chord] : sheet.chords) {
    const double length = (end - start).value;
    (chord ? sums.chords : sums.none) += length;
    if (!chord) continue;
    if (chord->bass != 0) sums.inverted += length;
    sums.affinity += length * get_key_affinity(*chord, key);
    sums.log_length += length * std::log1p(length);
    sums.log_length_squared += length * std::pow(std::log1p(length), 2);
    sums.types[static_cast<std::size_t>(chord->quality)] += length;
    (chord->contains(chord->root + 4) ? sums.major_degrees
                                      : sums.minor_degrees)[get_interval(key.tonic, chord->root)] += length;
    if (root) ++sums.root_motions[get_interval(*root, chord->root)];
    if (root == chord->root) continue;
    if (previous_root == chord->root) ++sums.returns;
    previous_root = root;
    root = chord->root;
  }
  return sums;
}

Vector write_statistics(const ChordSheet& sheet, FeatureWriter writer) {
  const ChordTotals sums = accumulate_totals(sheet);
  const double length = sums.chords + sums.none;
  const double changes = std::accumulate(sums.root_motions.begin(), sums.root_motions.end(), 0.0);
  writer.add("chord_type.none", divide_or_zero(sums.none, length));
  writer.add("chord_type.inverted", divide_or_zero(sums.inverted, sums.chords));
  for (std::size_t type = 0; type < qualities.size(); ++type)
    writer.add_formatted(divide_or_zero(sums.types[type], sums.chords), "chord_type.{}",
                         qualities[type].harte);

  double entropy = 0;
  for (const auto* degrees : {&sums.major_degrees, &sums.minor_degrees}) {
    for (std::size_t degree = 0; degree < 12; ++degree) {
      const double fraction = divide_or_zero((*degrees)[degree], sums.chords);
      const char* third = degrees == &sums.major_degrees ? "major" : "minor";
      writer.add_formatted(fraction, "chord_degree.{}_on_{}", third, degree_names[degree]);
      if (fraction > 0) entropy -= fraction * std::log2(fraction);
    }
  }
  for (std::size_t rise = 0; rise < 12; ++rise)
    writer.add(rise == 0 ? "root_move.none" : std::format("root_move.up_{}", degree_names[rise]),
               divide_or_zero(sums.root_motions[rise], changes));
  writer.add("root_move.back", divide_or_zero(sums.returns, changes));

  const double mean_log_length = divide_or_zero(sums.log_length, sums.chords);
  writer.add("chord_change.chords_a_second", divide_or_zero(changes, length));
  writer.add("chord_change.roots_a_second", divide_or_zero(changes - sums.root_motions[0], length));
  writer.add("chord_change.log_length", mean_log_length);
  writer.add(
      "chord_change.log_length_deviation",
      std::sqrt(std::max(
          divide_or_zero(sums.log_length_squared, sums.chords) - mean_log_length * mean_log_length, 0.0)));
  writer.add("chord_change.variety_bits", entropy);
  writer.add("key.minor", sheet.key && sheet.key->mode == Mode::minor ? 1 : 0);
  writer.add("key.fit", divide_or_zero(sums.affinity, sums.chords));
  writer.add("key.cents_off_440", 100 * std::abs(sheet.tuning.value_or(0)));
  return writer.values();
}

}  // namespace

Vector extract_chord_statistics(const ChordSheet& sheet) { return write_statistics(sheet, FeatureWriter()); }

const std::vector<std::string>& get_chord_columns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names;
    write_statistics({}, FeatureWriter(&names));
    return names;
  }();
  return columns;
}

}  // namespace genrekit::audio
