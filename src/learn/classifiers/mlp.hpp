#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

struct MlpSettings {
  std::size_t hidden_units = 10;
  double penalty = 1;  ///< L2 coefficient, relative to the cross-entropy summed over rows.
  std::size_t max_iterations = 200;
};

/// A multilayer perceptron with one tanh hidden layer and a softmax output, initialized from the training
/// seed. Inputs should be standardized.
Estimator make_mlp(MlpSettings settings = {});

FittedClassifier load_mlp(Reader& reader);

}  // namespace genrekit::learn
