#pragma once

#include <functional>

#include "core/features.hpp"
#include "core/progress_reporter.hpp"
#include "features/input.hpp"
#include "features/options.hpp"

namespace genrekit::features {

/// A feature set with resolved options. It has no learned state, so its output can be cached.
struct ExtractorPlan {
  std::vector<std::string> columns;               ///< Empty for tokens.
  std::function<Features(MusicReader&)> extract;  ///< Must be thread-safe. Throws Error.
  /// If set, is called before each `extract`, to load weights or libraries. An exception aborts the command.
  std::function<void(ProgressReporter&)> load_resources{};
  std::string cache_key_suffix{};  ///< Whatever determines the output besides the options.
};

struct FeatureSet {
  std::string name;  ///< Unique within its modality.
  Modality modality;
  FeatureType feature_type;
  /// Part of the cache key: increment it whenever the output changes. Models find their columns by name, so a
  /// released column keeps its meaning and an improved one gets a new name.
  int version;
  std::string summary;
  OptionList options;
  std::function<ExtractorPlan(const Options&)> prepare;  ///< Throws UsageError for conflicting options.
};

/// The registry: every feature set, in the order in which `genrekit methods` lists them.
const std::vector<FeatureSet>& get_feature_sets();

/// Returns the modalities that have a feature set called `name`. Throws UsageError if there is none.
std::vector<Modality> get_supported_modalities(const std::string& name);

/// Throws Error if the set supports only the other modality.
const FeatureSet& get_feature_set(const std::string& name, Modality kind);

struct Extractor {
  /// Ignores the `settings` that this set does not have.
  Extractor(const std::string& name, Modality kind, const Settings& settings);

  const FeatureSet* set;
  Options options;
  ExtractorPlan plan;
};

}  // namespace genrekit::features
