#include "features/extractor.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "features/sets/registry.hpp"

namespace genrekit::features {

const std::vector<FeatureSet>& get_feature_sets() {
  static const std::vector<FeatureSet> registry = [] {
    std::vector<FeatureSet> sets;
    for (const auto add :
         {add_auto_features, add_rhythm_features, add_pattern_features, add_two_step_features,
          add_descriptor_features, add_chord_features, add_network_input_features, add_embedding_features})
      add(sets);
    return sets;
  }();
  return registry;
}

std::vector<Modality> get_supported_modalities(const std::string& name) {
  std::vector<Modality> modalities;
  std::vector<std::string> names;
  for (const FeatureSet& set : get_feature_sets()) {
    if (set.name == name) modalities.push_back(set.modality);
    if (std::ranges::find(names, set.name) == names.end()) names.push_back(set.name);
  }
  if (modalities.empty())
    throw UsageError("there are no features named '{}'; choose from: {}", name, join(names, ", "));
  return modalities;
}

const FeatureSet& get_feature_set(const std::string& name, Modality kind) {
  for (const FeatureSet& set : get_feature_sets()) {
    if (set.name == name && set.modality == kind) return set;
  }
  throw Error("the features '{}' are for {}, not {}", name,
              genrekit::features::name(get_supported_modalities(name).front()),
              genrekit::features::name(kind));
}

Extractor::Extractor(const std::string& name, Modality kind, const Settings& settings)
    : set(&get_feature_set(name, kind)), options(set->options, settings), plan(set->prepare(options)) {}

}  // namespace genrekit::features
