#pragma once

// The registry of the transforms and classifiers of learn/, with their options.

#include "features/options.hpp"
#include "learn/step.hpp"

namespace genrekit::model {

std::vector<std::string> list_transform_names();
std::vector<std::string> list_classifier_names();

/// Returns the options of the named transforms and classifiers.
features::OptionList get_step_options(const std::vector<std::string>& names);

/// Throws UsageError for an unknown name.
learn::Transformer make_transform(const std::string& name, const features::Options& options);

/// Returns the variant of the classifier for this feature type, if it has one.
learn::Estimator make_classifier(const std::string& name, FeatureType shape,
                                 const features::Options& options);

}  // namespace genrekit::model
