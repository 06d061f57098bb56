#pragma once

// Gaussian Bayes classifiers of vectors. Priors are the class frequencies.

#include "learn/step.hpp"
#include "learn/transforms/moments.hpp"

namespace genrekit::learn {

struct BayesSettings {
  Shrinkage shrinkage = {};
};

/// Uses one pooled covariance for all classes.
Estimator make_linear_bayes(BayesSettings settings = {});

/// Uses one covariance per class. A class with fewer than three rows or zero variance uses the pooled one.
Estimator make_quadratic_bayes(BayesSettings settings = {});

FittedClassifier load_bayes(Reader& reader);

}  // namespace genrekit::learn
