#pragma once

#include <string>
#include <vector>

#include "core/features.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {

/// Returns one value per entry of `get_auto_columns()`, in time linear in the note count. The result does not
/// depend on tracks, resolution or empty bars. Throws NoPrediction: silent for no notes, too_short for 1
/// or 2.
Vector extract_auto_features(const Score& score);

/// Returns unique column names of the form `family.detail`, such as `instrument.overdriven_guitar`.
const std::vector<std::string>& get_auto_columns();

}  // namespace genrekit::midi
