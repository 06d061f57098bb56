// The methods that end in the `blend` classifier.

#include "model/methods/registry.hpp"
#include "model/steps.hpp"

namespace genrekit::model {
namespace {

MethodComponents make_auto_components(const features::Options& options) {
  return {{"auto"}, make_classifier("blend", FeatureType::vector, options)};
}

MethodComponents make_embedding_components(const features::Options& options) {
  std::vector<std::string> features{"embedding"};
  if (options.get_flag("with-auto")) features.emplace_back("auto");
  return {features, make_classifier("blend", FeatureType::vector, options)};
}

}  // namespace

void add_auto_method(std::vector<Method>& methods) {
  methods.push_back({"auto",
                     {features::Modality::audio, features::Modality::midi},
                     "Our best fast features, and a classifier that tunes and calibrates itself",
                     get_step_options({"blend"}),
                     make_auto_components});
}

void add_embedding_method(std::vector<Method>& methods) {
  methods.push_back({"embedding",
                     {features::Modality::audio},
                     "A pretrained encoder, then the classifier of `auto`",
                     features::merge_options(
                         {{features::Option::make_flag("with-auto", "true", "Join the features of `auto`")},
                          get_step_options({"blend"})}),
                     make_embedding_components});
}

}  // namespace genrekit::model
