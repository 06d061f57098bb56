#pragma once

// Access to exemplars: the training rows that some classifiers store and compare their inputs with.

#include "learn/classifiers/distances.hpp"

namespace genrekit::learn {

class ExemplarClassifier {
 public:
  virtual ~ExemplarClassifier() = default;

  /// Returns the index of each exemplar in the training set that the classifier was fitted on.
  [[nodiscard]] virtual Indices get_exemplar_indices(const TrainingSet& training) const = 0;

  /// Returns up to `count` exemplar indices, nearest first by the classifier's distance metric.
  [[nodiscard]] virtual std::vector<Neighbor> find_nearest(const Row& row, std::size_t count) const = 0;
};

/// Both forward to the final estimator of a pipeline, and return an empty list if it has no exemplars.
Indices get_exemplar_indices(const Classifier& classifier, const TrainingSet& training);
std::vector<Neighbor> find_nearest_exemplars(const Classifier& classifier, const Row& row, std::size_t count);

}  // namespace genrekit::learn
