#pragma once

// Splits a long song into overlapping windows. Each is analyzed as a separate input, so any feature set
// works.

#include "features/analysis.hpp"

namespace genrekit::features {

inline constexpr Seconds window_hop(3);

/// Long enough for the `auto` features: two slow bars of audio, or about six bars of MIDI.
constexpr Seconds get_window_length(Modality kind) { return Seconds(kind == Modality::audio ? 6.1 : 12); }

/// Passes the windows to `on_batch` in order, and returns the song's duration. There is at least one window,
/// and the last may be short. Throws Error if the input cannot be read.
Seconds analyze_windows(CachedInput& file, const FeatureUnion& feature_union, const Context& context,
                        const std::function<void(const std::vector<Analysis>&)>& on_batch);

/// Analyzes a score in memory, without the cache.
Analysis analyze_score(const midi::Score& score, const FeatureUnion& feature_union, const Context& context);

}  // namespace genrekit::features
