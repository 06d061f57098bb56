#include <algorithm>

#include "core/argmax.hpp"
#include "dataset/genres.hpp"
#include "explain/explanation.hpp"
#include "explain/feature_labels.hpp"
#include "learn/classifiers/two_step.hpp"
#include "learn/transforms/ahp.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::explain {
namespace {

/// Returns the top-level genres in the class order of the first step of a two-step classifier.
std::vector<std::string> get_parent_genres(const std::vector<std::string>& genres) {
  const dataset::LabelEncoding encoding = dataset::encode_labels({}, genres);
  std::vector<std::string> parents;
  for (std::size_t i = 0; i < encoding.labels.parents.size(); ++i) {
    if (encoding.labels.parents[i] == parents.size()) parents.emplace_back(get_top_level(genres[i]));
  }
  return parents;
}

std::vector<FeatureWeight> label_weights(const learn::AhpWeights& fitted,
                                         const std::vector<std::string>& columns,
                                         features::Modality modality) {
  const std::vector<std::string> labels = make_feature_labels(columns, modality).labels;
  std::vector<FeatureWeight> weights;
  for (const std::size_t column : argsort_descending(fitted.weights)) {
    weights.push_back({labels.at(column), columns[column], fitted.weights[column],
                       std::ranges::binary_search(fitted.selected_columns, column)});
  }
  return weights;
}

}  // namespace

void add_fitted_steps(ModelExplanation& explanation, const model::Model& model) {
  const features::Modality modality = model.feature_union.modality();
  for (const auto& [children, classifier] : learn::get_hierarchy_nodes(model.classifier)) {
    const std::string parent_genre(children.empty() ? "" : get_top_level(model.genres.at(children.front())));
    learn::DisplayNames names{model.feature_union.columns(), learn::select_items(model.genres, children)};
    if (children.empty())
      names.classes = classifier == model.classifier ? model.genres : get_parent_genres(model.genres);
    for (const learn::FittedTransform& step : classifier->transforms()) {
      if (const learn::AhpWeights fitted = learn::get_ahp_weights(*step); !fitted.weights.empty())
        explanation.weights.push_back({parent_genre, label_weights(fitted, names.columns, modality)});
      names.columns = step->get_output_columns(names.columns);
    }
    if (const auto* tree = classifier->find_estimator<learn::DecisionTree>()) {
      names.columns = make_feature_labels(names.columns, modality).labels;
      explanation.trees.push_back({parent_genre, {classifier, tree}, std::move(names)});
    }
  }
}

}  // namespace genrekit::explain
