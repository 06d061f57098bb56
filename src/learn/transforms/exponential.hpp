#pragma once

// The exponential distribution model of a feature, on which AHP weights are based.

#include <span>

#include "learn/step.hpp"

namespace genrekit::learn {

/// Returns the overlap of two exponential densities given their means: 1 if equal, 0 if exactly one is zero.
double compute_exponential_overlap(double mean, double other_mean);

struct ChiSquaredTest {
  double statistic = 0;
  std::size_t degrees_of_freedom = 0;
  double p_value = 0;

  /// Whether the values pass the test at the 5% significance level.
  [[nodiscard]] bool is_exponential() const { return p_value >= 0.05; }
};

/// Tests whether non-negative values are exponentially distributed, using `bins` equiprobable bins.
ChiSquaredTest test_exponential_fit(std::span<const float> values, std::size_t bins = 20);

/// The survival function of the chi-squared distribution.
double compute_chi_squared_tail(double statistic, std::size_t degrees_of_freedom);

/// Identity transform that stores, for `describe`, the chi-squared test of each column within each class.
Transformer make_exponential_check();

FittedTransform load_exponential_check(Reader& reader);

}  // namespace genrekit::learn
