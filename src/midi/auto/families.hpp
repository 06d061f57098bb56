#pragma once

// The families of `auto` features.

#include "midi/auto/analyzed_score.hpp"
#include "midi/auto/statistics.hpp"

namespace genrekit::midi {

void extract_instrument_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_drum_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_rhythm_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_melody_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_bass_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_harmony_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_loop_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_texture_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_dynamics_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_sonority_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_motion_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_arrangement_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_drum_timing_features(const AnalyzedScore& analyzed, FeatureWriter& writer);
void extract_structure_features(const AnalyzedScore& analyzed, FeatureWriter& writer);

}  // namespace genrekit::midi
