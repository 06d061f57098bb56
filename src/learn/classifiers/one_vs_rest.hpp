#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

/// Adapts a single-label estimator to multi-label data by fitting one binary classifier per class.
/// Single-label data is passed through unchanged.
Estimator make_one_vs_rest(Estimator estimator);

FittedClassifier load_one_vs_rest(Reader& reader);

}  // namespace genrekit::learn
