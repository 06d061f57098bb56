#pragma once

// k-nearest neighbors. The probability of a class is its fraction of the k votes. To break a tie, the tied
// class with the nearest row receives an additional 0.01 votes.

#include "learn/step.hpp"

namespace genrekit::learn {

struct NeighborSettings {
  std::size_t k = 2;
};

/// Classifies vectors by Euclidean distance.
Estimator make_vector_knn(NeighborSettings settings = {});

/// Classifies Gaussians by symmetric Kullback-Leibler divergence.
Estimator make_gaussian_knn(NeighborSettings settings = {});

FittedClassifier load_knn(Reader& reader);

}  // namespace genrekit::learn
