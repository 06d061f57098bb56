#pragma once

// Each file in this directory appends its feature sets to the registry.

#include "features/extractor.hpp"

namespace genrekit::features {

void add_auto_features(std::vector<FeatureSet>& sets);
void add_rhythm_features(std::vector<FeatureSet>& sets);
void add_pattern_features(std::vector<FeatureSet>& sets);
void add_two_step_features(std::vector<FeatureSet>& sets);
void add_descriptor_features(std::vector<FeatureSet>& sets);
void add_chord_features(std::vector<FeatureSet>& sets);
void add_network_input_features(std::vector<FeatureSet>& sets);
void add_embedding_features(std::vector<FeatureSet>& sets);

}  // namespace genrekit::features
