#include "model/method.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/classifiers/two_step.hpp"
#include "model/methods/registry.hpp"

namespace genrekit::model {

features::OptionList Method::get_all_options(const features::Settings& requested) const {
  std::vector<features::OptionList> lists{options};
  for (const std::string& features : make_components(features::Options(options, requested)).features) {
    for (const features::Modality kind : features::get_supported_modalities(features))
      lists.push_back(features::get_feature_set(features, kind).options);
  }
  return features::merge_options(lists);
}

const std::vector<Method>& get_methods() {
  static const std::vector<Method> registry = [] {
    std::vector<Method> methods;
    for (const auto add : {add_auto_method, add_symbolic_methods, add_descriptor_methods, add_network_methods,
                           add_embedding_method, add_custom_method})
      add(methods);
    const features::Option steps = features::Option::make_integer(
        "steps", 1, {1, 2}, "2 decides the genre first and then its sub-genre");
    for (Method& method : methods) method.options = features::merge_options({method.options, {steps}});
    return methods;
  }();
  return registry;
}

const Method& get_method(const std::string& name) {
  std::vector<std::string> names;
  for (const Method& method : get_methods()) {
    if (method.name == name) return method;
    names.push_back(method.name);
  }
  throw UsageError("there is no method '{}'; choose from: {}", name, join(names, ", "));
}

void validate_method_settings(const std::vector<std::string>& method_names,
                              const features::Settings& requested) {
  std::vector<features::OptionList> lists;
  for (const std::string& name : method_names) {
    lists.push_back(get_method(name).get_all_options(requested));
    const features::Options validated(lists.back(), requested);
  }
  features::require_known_settings(requested, features::merge_options(lists));
}

PipelineSpec make_pipeline_spec(const std::string& method_name, features::Modality kind,
                                const features::Settings& requested) {
  const Method& method = get_method(method_name);
  if (std::ranges::find(method.modalities, kind) == method.modalities.end()) {
    throw Error("the method '{}' is for {}, and these songs are {}", method.name,
                features::name(method.modalities.front()), features::name(kind));
  }
  const features::Options options(method.options, requested);
  MethodComponents parts = method.make_components(options);
  features::Settings settings = options.settings();
  features::Settings candidates = settings;
  candidates.insert(requested.begin(), requested.end());
  features::FeatureUnion feature_union(parts.features, kind, candidates);
  for (const features::Extractor& extractor : feature_union.extractors()) {
    settings.insert(extractor.options.settings().begin(), extractor.options.settings().end());
  }
  if (feature_union.feature_type() != parts.estimator.input_type) {
    throw UsageError("'{}' gives {} features, but {} takes {} features", join(parts.features, ","),
                     to_string(feature_union.feature_type()), parts.estimator.name,
                     to_string(parts.estimator.input_type));
  }
  if (options.get_integer("steps") == 2) parts.estimator = learn::make_two_step(std::move(parts.estimator));
  return {method.name, std::move(settings), std::move(feature_union), std::move(parts.estimator)};
}

}  // namespace genrekit::model
