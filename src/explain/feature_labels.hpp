#pragma once

// Readable labels for features, in musical terms.

#include "features/input.hpp"
#include "learn/training_set.hpp"
#include "midi/patterns/occurrences.hpp"

namespace genrekit::explain {

/// Columns that measure the same musical property.
struct FeatureGroup {
  std::string label;
  learn::Indices columns;
  Vector
      directions;  ///< Per column: 1 if a larger value means more of the property, -1 if less, 0 if neither.
};

struct FeatureLabels {
  std::vector<FeatureGroup> groups;  ///< A partition of the columns.
  std::vector<std::string> labels;   ///< One per column, phrased so that a larger value means more.
};

/// Converts "ride_bell" to "ride bell".
std::string replace_underscores(std::string_view name);

/// A column that matches no rule is labeled with its name.
FeatureLabels make_feature_labels(const std::vector<std::string>& columns, features::Modality modality);

/// `from` and `to` are indices into the rhythm values.
std::uint64_t make_transition_token(std::size_t from, std::size_t to);

/// Describes a rhythm transition token, as in "drums going from eighth to sixteenth".
std::string describe_transition(std::uint64_t path);

/// Returns the notes of `key`, given `resolution` ticks per quarter note. Pitched patterns start on middle C.
midi::patterns::LocatedPattern decode_pattern(const midi::patterns::PatternKey& key, Ticks resolution);

/// Returns text such as "C4, E4+G4 at beats 1, 1.5", with the first note on beat 1.
std::string describe_pattern(const midi::patterns::LocatedPattern& pattern);

}  // namespace genrekit::explain
