// The published methods for MIDI.

#include "learn/classifiers/deduplicated.hpp"
#include "learn/pipeline.hpp"
#include "model/methods/registry.hpp"
#include "model/steps.hpp"

namespace genrekit::model {
namespace {

MethodComponents make_rhythm_components(const features::Options& options) {
  std::vector<learn::Transformer> transforms{make_transform("standardise", options)};
  if (options.get_text("projection") != "none")
    transforms.push_back(make_transform(options.get_text("projection"), options));
  learn::Estimator matrix_estimator = learn::make_pipeline(
      std::move(transforms), make_classifier(options.get_text("classifier"), FeatureType::vector, options));
  if (options.get_flag("drop-identical"))
    matrix_estimator = learn::make_deduplicated(std::move(matrix_estimator));
  return {{"rhythm-transitions"},
          learn::make_pipeline({make_transform("transitions", options)}, std::move(matrix_estimator))};
}

MethodComponents make_pattern_components(const features::Options& options) {
  return {{"patterns"},
          learn::make_pipeline({make_transform("vocabulary", options)},
                               make_classifier("logistic", FeatureType::tokens, options))};
}

MethodComponents make_two_step_components(const features::Options& options) {
  std::vector<learn::Transformer> transforms;
  if (options.get_flag("exponential-check"))
    transforms.push_back(make_transform("exponential-check", options));
  transforms.push_back(make_transform("ahp", options));
  return {{"two-step"},
          learn::make_pipeline(std::move(transforms), make_classifier(options.get_text("classifier"),
                                                                      FeatureType::vector, options))};
}

}  // namespace

void add_symbolic_methods(std::vector<Method>& methods) {
  const features::OptionList rhythm_options{
      features::Option::make_choice("projection", {"lda", "pca", "none"},
                                    "What reduces the standardised matrix"),
      features::Option::make_choice("classifier", {"linear-bayes", "quadratic-bayes"},
                                    "Gaussian Bayes with one covariance, or one for each genre"),
      features::Option::make_flag("drop-identical", "true",
                                  "Learn from only the first of pieces with the same matrix")};
  methods.push_back({"rhythm-network",
                     {features::Modality::midi},
                     "Note-value transitions of the drums, PCA or LDA, and Gaussian Bayes",
                     features::merge_options(
                         {rhythm_options, get_step_options({"transitions", "pca", "lda", "linear-bayes"})}),
                     make_rhythm_components});
  methods.push_back({"patterns",
                     {features::Modality::midi},
                     "Repeating patterns and logistic regression, after Ferraro and Lemström",
                     get_step_options({"vocabulary", "logistic"}),
                     make_pattern_components});
  const features::OptionList two_step_options{
      features::Option::make_choice("classifier", {"ann", "knn"},
                                    "A small neural net, or the nearest neighbours"),
      features::Option::make_integer("steps", 2, {1, 2}, "2 decides the genre first and then its sub-genre"),
      features::Option::make_flag("exponential-check", "false",
                                  "Keep each feature's chi-squared test in each genre, for `info` to list")};
  methods.push_back({"two-step",
                     {features::Modality::midi},
                     "104 features with AHP weights; the genre first, then its sub-genre",
                     features::merge_options({two_step_options, get_step_options({"ahp", "ann", "knn"})}),
                     make_two_step_components});
}

}  // namespace genrekit::model
