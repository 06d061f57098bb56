#pragma once

// The note values that are the nodes of a rhythm network.

#include <array>
#include <cstdint>
#include <string>

#include "core/units.hpp"

namespace genrekit::midi {

struct RhythmValue {
  enum class Form : std::uint8_t { plain, dotted, triplet };

  int halvings = 0;  ///< Halvings of a whole note: 2 is a quarter, 3 an eighth, and -1 a breve.
  Form form = Form::plain;

  [[nodiscard]] Beats length() const;

  /// Returns a name such as "dotted_eighth".
  [[nodiscard]] std::string name() const;
};

constexpr std::size_t rhythm_value_count = 20;

/// From the triplet thirty-second to the breve, ascending. Cached tokens and models store indices into this.
const std::array<RhythmValue, rhythm_value_count>& get_rhythm_values();

/// Returns the index of the value nearest to `length` on a logarithmic scale.
std::size_t find_nearest_rhythm_value(Beats length);

}  // namespace genrekit::midi
