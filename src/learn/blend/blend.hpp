#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

struct BlendSettings {
  /// Interpolates the class prior from the training frequencies (0) to uniform (1).
  double balance = 0;
};

/// Calibrated classifier of raw vectors: an ensemble of linear and Laplacian-kernel discriminants at several
/// shrinkages, weighted by their loss on grouped inner folds.
Estimator make_blend(BlendSettings settings = {});

FittedClassifier load_blend(Reader& reader);

/// Loads the Gaussian-kernel variant of model format 1.
FittedClassifier load_gaussian_blend(Reader& reader);

}  // namespace genrekit::learn
