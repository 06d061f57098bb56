#include <algorithm>

#include "features/sets/descriptor_options.hpp"
#include "learn/transforms/inputs.hpp"
#include "model/methods/registry.hpp"
#include "model/steps.hpp"

namespace genrekit::model {
namespace {

/// Returns a classifier whose `setting`, if it is 0, is derived from the mean number of training songs per
/// genre. A value that suits hundreds of songs would outvote a genre of four.
learn::Estimator make_size_adaptive_classifier(const std::string& classifier, FeatureType shape,
                                               const features::Options& options, const std::string& setting,
                                               std::size_t (*choose_value)(std::size_t songs)) {
  const auto make_for_count = [=](std::size_t songs) {
    features::Settings settings = options.settings();
    if (options.get_integer(setting) == 0) settings[setting] = std::to_string(choose_value(songs));
    return make_classifier(classifier, shape, features::Options(get_step_options({classifier}), settings));
  };
  learn::Estimator estimator = make_for_count(1);
  estimator.fit = [make_for_count](const learn::TrainingSet& training) {
    return make_for_count(training.rows.size() / learn::find_present_classes(training.labels).size())
        .fit(training);
  };
  return estimator;
}

MethodComponents make_knn_components(const features::Options& options) {
  const auto choose_neighbor_count = [](std::size_t songs) { return std::clamp<std::size_t>(songs, 1, 9); };
  return {{"gaussian"},
          make_size_adaptive_classifier("knn", FeatureType::gaussian, options, "k", choose_neighbor_count)};
}

MethodComponents make_tree_components(const features::Options& options) {
  const auto choose_leaf_size = [](std::size_t songs) { return std::clamp<std::size_t>(songs / 10, 2, 5); };
  return {
      options.get_flag("chords") ? std::vector<std::string>{"descriptors", "chords"}
                                 : std::vector<std::string>{"descriptors"},
      make_size_adaptive_classifier("tree", FeatureType::vector, options, "leaf-songs", choose_leaf_size)};
}

features::Option override_default(const features::OptionList& options, const std::string& name,
                                  const std::string& fallback) {
  features::Option option = *std::ranges::find(options, name, &features::Option::name);
  option.default_value = fallback;
  return option;
}

}  // namespace

void add_descriptor_methods(std::vector<Method>& methods) {
  methods.push_back(
      {"timbre-knn",
       {features::Modality::audio},
       "One Gaussian of MFCCs a song, symmetric KL divergence, and a vote of neighbours",
       {features::Option::make_integer("k", 0, {0, 1000},
                                       "How many neighbours vote; 0 for 9, or fewer if genres are small"),
        override_default(features::make_descriptor_options(), "convention", "classic"),
        features::make_min_duration_option(1)},
       make_knn_components});
  const features::OptionList tree_options{
      features::Option::make_integer("leaf-songs", 0, {0, 1e6},
                                     "The fewest songs in a leaf; 0 for 5, or fewer if genres are small"),
      override_default(get_step_options({"tree"}), "confidence", "0.05"),
      features::Option::make_flag("chords", "true", "Use the chord statistics"),
      features::make_min_duration_option(1)};
  methods.push_back({"descriptor-tree",
                     {features::Modality::audio},
                     "A decision tree over LPC, zero crossings, energy, centroid, flux and chords",
                     features::merge_options({tree_options, get_step_options({"tree"})}),
                     make_tree_components});
}

}  // namespace genrekit::model
