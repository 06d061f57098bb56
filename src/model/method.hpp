#pragma once

#include "features/feature_union.hpp"
#include "learn/step.hpp"

namespace genrekit::model {

/// An unfitted pipeline: the extractors, then the transforms and the classifier as one estimator.
struct PipelineSpec {
  std::string method;
  features::Settings settings;  ///< Every option of the method and its features.
  features::FeatureUnion feature_union;
  learn::Estimator estimator;
};

/// The components of a method under given options.
struct MethodComponents {
  std::vector<std::string> features;  ///< Names of feature sets.
  learn::Estimator estimator;
};

struct Method {
  std::string name;
  std::vector<features::Modality> modalities;
  std::string summary;
  features::OptionList options;  ///< An option named like one of a feature set overrides that default.
  std::function<MethodComponents(const features::Options&)>
      make_components;  ///< Throws UsageError for conflicting options.

  /// Returns the method's options, then those of the feature sets that it uses under `requested`.
  [[nodiscard]] features::OptionList get_all_options(const features::Settings& requested) const;
};

/// The registry: every method, in the order in which `genrekit methods` lists them.
const std::vector<Method>& get_methods();

/// Throws UsageError if there is no such method.
const Method& get_method(const std::string& name);

/// Checks, before any file is read, that the methods exist, that each setting belongs to one of them, and
/// that the values are valid.
void validate_method_settings(const std::vector<std::string>& method_names,
                              const features::Settings& requested);

/// Throws Error if the method is for the other modality, and UsageError if the feature types of its steps do
/// not match.
PipelineSpec make_pipeline_spec(const std::string& method_name, features::Modality kind,
                                const features::Settings& requested);

}  // namespace genrekit::model
