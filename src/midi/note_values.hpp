#pragma once

#include <array>
#include <string_view>

#include "core/units.hpp"

namespace genrekit::midi {

struct NoteValue {
  std::string_view name;
  Beats length;
};

/// Plain, dotted and triplet values, shortest first.
constexpr std::array<NoteValue, 14> note_values{{
    {"thirty_second", Beats(1.0 / 8)},
    {"triplet_sixteenth", Beats(1.0 / 6)},
    {"sixteenth", Beats(1.0 / 4)},
    {"triplet_eighth", Beats(1.0 / 3)},
    {"dotted_sixteenth", Beats(3.0 / 8)},
    {"eighth", Beats(1.0 / 2)},
    {"triplet_quarter", Beats(2.0 / 3)},
    {"dotted_eighth", Beats(3.0 / 4)},
    {"quarter", Beats(1)},
    {"triplet_half", Beats(4.0 / 3)},
    {"dotted_quarter", Beats(3.0 / 2)},
    {"half", Beats(2)},
    {"dotted_half", Beats(3)},
    {"whole", Beats(4)},
}};

/// Returns the index in `note_values` of the value nearest to `length` on a logarithmic scale.
constexpr std::size_t find_nearest_note_value(Beats length) {
  std::size_t index = 0;
  for (std::size_t next = 1; next < note_values.size(); ++next)
    index +=
        length.value * length.value > note_values[next - 1].length.value * note_values[next].length.value;
  return index;
}

}  // namespace genrekit::midi
