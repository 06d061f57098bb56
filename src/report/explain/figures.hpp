#pragma once

// SVG figures of music. Their size is bounded regardless of the duration.

#include "audio/overview.hpp"
#include "explain/explanation.hpp"

namespace genrekit::report {

std::string draw_spectrogram(const audio::SpectrogramOverview& overview);

/// Colors the notes by instrument, with drums below. If attributions have patterns, only those are colored.
std::string draw_piano_roll(const midi::Score& score, const std::vector<explain::Attribution>& attributions);

/// Draws a small piano roll, or a drum grid.
std::string draw_pattern(const midi::patterns::LocatedPattern& pattern);

/// Draws a horizontal decision tree with one line for each node; "yes" branches go up and "no" branches down.
std::string draw_decision_tree(const learn::DecisionTree& tree, const learn::DisplayNames& names);

}  // namespace genrekit::report
