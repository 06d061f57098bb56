#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/pipeline.hpp"
#include "model/methods/registry.hpp"
#include "model/steps.hpp"

namespace genrekit::model {
namespace {

std::vector<std::string> parse_name_list(const std::string& text) {
  std::vector<std::string> names;
  for (const std::string& part : split(text, ',')) {
    if (std::string name = normalize_name(part); !name.empty() && name != "none")
      names.push_back(std::move(name));
  }
  return names;
}

MethodComponents make_custom_components(const features::Options& options) {
  const auto features = parse_name_list(options.get_text("features"));
  if (features.empty()) throw UsageError("features is empty, expected at least one feature set");
  FeatureType shape = features::get_feature_set(features.front(),
                                                features::get_supported_modalities(features.front()).front())
                          .feature_type;
  std::vector<learn::Transformer> transforms;
  for (const std::string& name : parse_name_list(options.get_text("transforms"))) {
    shape = transforms.emplace_back(make_transform(name, options)).output_type;
  }
  return {features, learn::make_pipeline(std::move(transforms),
                                         make_classifier(options.get_text("classifier"), shape, options))};
}

}  // namespace

void add_custom_method(std::vector<Method>& methods) {
  const features::OptionList custom_options{
      features::Option::make_text("features", "auto", "Sets of features, divided by commas"),
      features::Option::make_text("transforms", "standardise",
                                  "In order, divided by commas: none, " + join(list_transform_names(), ", ")),
      features::Option::make_choice("classifier", list_classifier_names(), "What gives the probabilities")};
  methods.push_back({"custom",
                     {features::Modality::audio, features::Modality::midi},
                     "Any features, transforms and classifier that fit together",
                     features::merge_options({custom_options, get_step_options(list_transform_names()),
                                              get_step_options(list_classifier_names())}),
                     make_custom_components});
}

}  // namespace genrekit::model
