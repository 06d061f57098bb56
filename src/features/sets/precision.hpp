#pragma once

#include <algorithm>

#include "core/neural.hpp"
#include "features/options.hpp"

namespace genrekit::features {

/// Returns the selected choice as an enumerator. `Enumeration` must be in the order of `option.choices`.
template <class Enumeration>
Enumeration get_enum_choice(const Options& options, const Option& option) {
  return static_cast<Enumeration>(std::ranges::find(option.choices, options.get_text(option.name)) -
                                  option.choices.begin());
}

/// The option that selects a neural::Precision.
inline Option make_precision_option() {
  return Option::make_choice("precision", {"auto", "float32", "bfloat16"},
                             "Of the arithmetic; auto is bfloat16 where the hardware has it");
}

}  // namespace genrekit::features
