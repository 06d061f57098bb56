#pragma once

// The rule tables of feature_labels.hpp.

#include <cstdint>
#include <span>
#include <string_view>

namespace genrekit::explain {

/// How a larger column value relates to its feature group. `neither` marks a qualitative property.
enum class Direction : std::int8_t { less = -1, neither = 0, more = 1 };

/// In a label, $1 and $2 expand to the regex capture groups as readable text, and ^1 and ^2 to capture groups
/// that are scale degrees.
struct LabelRule {
  std::string_view column_pattern;  ///< A regex for the full column name. The first match applies.
  std::string_view group_label;     ///< A property that a song can have more or less of.
  Direction direction = Direction::more;
  std::string_view column_label{};  ///< The label of the column alone, if it differs from the group's.
};

std::span<const LabelRule> get_audio_label_rules();
std::span<const LabelRule> get_midi_label_rules();

/// The rules for chord statistics, which both modalities have.
std::span<const LabelRule> get_chord_label_rules();

}  // namespace genrekit::explain
