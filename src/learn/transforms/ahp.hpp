#pragma once

// Feature weighting by the analytic hierarchy process (AHP): less class overlap gives a larger weight.

#include "learn/step.hpp"

namespace genrekit::learn {

struct AhpSettings {
  bool apply_weights = true;  ///< Multiply each standardized feature by its weight.
  bool select = true;         ///< Keep the fewest features that reach `weight_fraction` of the total weight.
  double weight_fraction = 0.9;
};

/// Returns the priority vector of the comparison matrix scores[i] / scores[j]. Uniform if all scores are 0.
std::vector<double> compute_priorities(std::vector<double> scores);

/// Returns one weight per column of raw features. The weights sum to 1.
std::vector<double> compute_ahp_weights(const Matrix& rows, const Labels& labels);

/// Standardizes, weights and selects raw features. Do not add a standard scaler before or after it.
Transformer make_ahp(AhpSettings settings = {});

struct AhpWeights {
  std::vector<double> weights;  ///< One per input column; they sum to 1.
  Indices selected_columns;     ///< In ascending order.
};

/// Returns empty weights unless `step` is a fitted AHP transform.
AhpWeights get_ahp_weights(const Transform& step);

FittedTransform load_ahp(Reader& reader);

}  // namespace genrekit::learn
