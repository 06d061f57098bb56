#include "model/steps.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "learn/blend/blend.hpp"
#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/logistic.hpp"
#include "learn/classifiers/mlp.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "learn/classifiers/tree.hpp"
#include "learn/transforms/ahp.hpp"
#include "learn/transforms/exponential.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/transforms/standard_scaler.hpp"
#include "learn/transforms/transitions.hpp"
#include "learn/transforms/vectorize.hpp"
#include "learn/transforms/vocabulary.hpp"
#include "midi/rhythm/markov_chain.hpp"

namespace genrekit::model {
namespace {

template <class Factory>
struct StepEntry {
  std::string name;
  features::OptionList options;
  Factory* make;
};
using TransformEntry = StepEntry<learn::Transformer(const features::Options&)>;
using ClassifierEntry = StepEntry<learn::Estimator(FeatureType, const features::Options&)>;

features::Option make_components_option() {
  return features::Option::make_integer(
      "components", 0, {0, 10000}, "How many to keep; 0 goes by `variance` for PCA, and keeps all for LDA");
}

features::Option make_shrinkage_option() {
  return features::Option::make_number("shrinkage", -1, {-1, 1},
                                       "How far covariances are shrunk; below 0, Ledoit and Wolf's estimate");
}

learn::Shrinkage get_shrinkage(const features::Options& options) {
  return options.get_number("shrinkage") < 0 ? learn::Shrinkage() : options.get_number("shrinkage");
}

const std::vector<TransformEntry>& get_transform_table() {
  static const std::vector<TransformEntry> table{
      {"standardise", {}, [](const features::Options&) { return learn::make_standard_scaler(); }},
      {"pca",
       {make_components_option(),
        features::Option::make_number("variance", 0.75, {0.01, 1}, "The share of variance that PCA keeps")},
       [](const features::Options& options) {
         return learn::make_pca(
             {.components = options.get_integer("components"), .variance = options.get_number("variance")});
       }},
      {"lda",
       {make_components_option(), make_shrinkage_option()},
       [](const features::Options& options) {
         return learn::make_lda(
             {.components = options.get_integer("components"), .shrinkage = get_shrinkage(options)});
       }},
      {"ahp",
       {features::Option::make_flag("weights", "true",
                                    "Multiply each standardised feature by its AHP weight"),
        features::Option::make_flag("selection", "true",
                                    "Keep only the features with the largest AHP weights"),
        features::Option::make_number("weight-share", 0.9, {0.01, 1},
                                      "The share of the weight that selection keeps")},
       [](const features::Options& options) {
         return learn::make_ahp({.apply_weights = options.get_flag("weights"),
                                 .select = options.get_flag("selection"),
                                 .weight_fraction = options.get_number("weight-share")});
       }},
      {"vocabulary",
       {features::Option::make_integer("least-songs", 1, {1, 1e6},
                                       "A token in fewer training songs gets no column")},
       [](const features::Options& options) {
         return learn::make_vocabulary({.min_rows = options.get_integer("least-songs")});
       }},
      {"transitions",
       {features::Option::make_integer("nodes", 18, {2, 64},
                                       "How many of the commonest note values the matrix keeps")},
       [](const features::Options& options) {
         static_assert(learn::state_bits == midi::rhythm_state_bits);
         return learn::make_transition_matrix(
             {.states = options.get_integer("nodes"), .names = midi::get_rhythm_state_names()});
       }},
      {"exponential-check", {}, [](const features::Options&) { return learn::make_exponential_check(); }},
      {"gaussian-vector", {}, [](const features::Options&) { return learn::make_gaussian_vectorizer(); }},
  };
  return table;
}

const std::vector<ClassifierEntry>& get_classifier_table() {
  static const std::vector<ClassifierEntry> table{
      {"blend",
       {features::Option::make_number(
           "balance", 0, {0, 1},
           "0 expects genres in the training songs' proportions; 1 treats all as equally likely")},
       [](FeatureType, const features::Options& options) {
         return learn::make_blend({.balance = options.get_number("balance")});
       }},
      {"linear-bayes",
       {make_shrinkage_option()},
       [](FeatureType, const features::Options& options) {
         return learn::make_linear_bayes({get_shrinkage(options)});
       }},
      {"quadratic-bayes",
       {make_shrinkage_option()},
       [](FeatureType, const features::Options& options) {
         return learn::make_quadratic_bayes({get_shrinkage(options)});
       }},
      {"knn",
       {features::Option::make_integer("k", 2, {1, 1000}, "How many neighbours vote; the nearer wins a tie")},
       [](FeatureType shape, const features::Options& options) {
         return (shape == FeatureType::gaussian ? learn::make_gaussian_knn
                                                : learn::make_vector_knn)({options.get_integer("k")});
       }},
      {"ann",
       {features::Option::make_integer("hidden-units", 10, {1, 4096},
                                       "The size of the small net's hidden layer")},
       [](FeatureType, const features::Options& options) {
         return learn::make_mlp({.hidden_units = options.get_integer("hidden-units")});
       }},
      {"logistic",
       {features::Option::make_number("cost", 1, {1e-6, 1e6},
                                      "C: higher fits the training songs more closely")},
       [](FeatureType shape, const features::Options& options) {
         return (shape == FeatureType::tokens ? learn::make_sparse_logistic : learn::make_dense_logistic)(
             {.cost = options.get_number("cost")});
       }},
      {"tree",
       {features::Option::make_integer("leaf-songs", 2, {1, 1e6}, "The fewest training songs in a leaf"),
        features::Option::make_integer("depth", 30, {1, 60}, "The most questions on the way to a leaf"),
        features::Option::make_number("confidence", 0.25, {0.0001, 1},
                                      "Of C4.5's pruning: lower prunes more, and 1 not at all")},
       [](FeatureType, const features::Options& options) {
         return learn::make_decision_tree({.min_leaf_rows = options.get_integer("leaf-songs"),
                                           .max_depth = options.get_integer("depth"),
                                           .confidence = options.get_number("confidence")});
       }},
  };
  return table;
}

template <class Entry>
std::vector<std::string> list_names(const std::vector<Entry>& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const Entry& entry : table) names.push_back(entry.name);
  return names;
}

template <class Entry>
const Entry& get_entry(const std::vector<Entry>& table, const std::string& name) {
  const auto found = std::ranges::find(table, name, &Entry::name);
  if (found == table.end())
    throw UsageError("there is no step '{}'; choose from: {}", name, join(list_names(table), ", "));
  return *found;
}

}  // namespace

std::vector<std::string> list_transform_names() { return list_names(get_transform_table()); }

std::vector<std::string> list_classifier_names() { return list_names(get_classifier_table()); }

features::OptionList get_step_options(const std::vector<std::string>& names) {
  std::vector<features::OptionList> lists;
  for (const std::string& name : names) {
    const auto transform = std::ranges::find(get_transform_table(), name, &TransformEntry::name);
    lists.push_back(transform != get_transform_table().end()
                        ? transform->options
                        : get_entry(get_classifier_table(), name).options);
  }
  return features::merge_options(lists);
}

learn::Transformer make_transform(const std::string& name, const features::Options& options) {
  return get_entry(get_transform_table(), name).make(options);
}

learn::Estimator make_classifier(const std::string& name, FeatureType shape,
                                 const features::Options& options) {
  return get_entry(get_classifier_table(), name).make(shape, options);
}

}  // namespace genrekit::model
