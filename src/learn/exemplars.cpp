#include "learn/exemplars.hpp"

namespace genrekit::learn {

Indices get_exemplar_indices(const Classifier& classifier, const TrainingSet& training) {
  const auto* estimator = classifier.find_estimator<ExemplarClassifier>();
  return estimator != nullptr ? estimator->get_exemplar_indices(training) : Indices();
}

std::vector<Neighbor> find_nearest_exemplars(const Classifier& classifier, const Row& row,
                                             std::size_t count) {
  const auto* estimator = classifier.find_estimator<ExemplarClassifier>();
  return estimator != nullptr ? estimator->find_nearest(classifier.transform({row}).front(), count)
                              : std::vector<Neighbor>();
}

}  // namespace genrekit::learn
