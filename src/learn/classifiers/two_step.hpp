#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

/// Hierarchical classification: fits `estimator` once on the parent classes, and once on the children of each
/// parent. A class's probability is the product of both, minimally adjusted so that the top child of the top
/// parent ranks first. Labels without parents are passed through unchanged.
Estimator make_two_step(Estimator estimator);

struct HierarchyNode {
  Indices children;             ///< The child classes that have training rows.
  FittedClassifier classifier;  ///< Predicts among `children`; null if there are fewer than two.
};

/// Returns the root node, which has no `children`, and then each second-level node that has a classifier. A
/// non-hierarchical classifier yields a single node.
std::vector<HierarchyNode> get_hierarchy_nodes(const FittedClassifier& classifier);

FittedClassifier load_two_step(Reader& reader);

}  // namespace genrekit::learn
