#include "learn/transforms/exponential.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace genrekit::learn {

double compute_exponential_overlap(double mean, double other_mean) {
  if (mean == other_mean) return 1;
  const double ratio = std::min(mean, other_mean) / std::max(mean, other_mean);
  // The densities cross once: the one with the larger mean is lower before the crossing, and higher after.
  return 1 - (1 - ratio) * std::pow(ratio, ratio / (1 - ratio));
}

ChiSquaredTest test_exponential_fit(std::span<const float> values, std::size_t bins) {
  assert(!values.empty() && bins > 1);
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  std::vector<double> observed(bins);
  for (const float value : values) {
    const double quantile = mean > 0 && value > 0 ? 1 - std::exp(-value / mean) : 0;
    ++observed[std::min(static_cast<std::size_t>(quantile * static_cast<double>(bins)), bins - 1)];
  }
  const double expected = count / static_cast<double>(bins);
  double statistic = 0;
  for (const double frequency : observed)
    statistic += (frequency - expected) * (frequency - expected) / expected;
  return {statistic, bins - 1, compute_chi_squared_tail(statistic, bins - 1)};
}

double compute_chi_squared_tail(double statistic, std::size_t degrees_of_freedom) {
  // Every two degrees of freedom add one term to the upper incomplete gamma function.
  const double half = statistic / 2;
  const bool odd = degrees_of_freedom % 2 == 1;
  double tail = odd ? std::erfc(std::sqrt(half)) : 0;
  double term = std::exp(-half) * (odd ? 2 * std::sqrt(half / std::numbers::pi) : 1);
  for (std::size_t degrees = odd ? 3 : 2; degrees <= degrees_of_freedom; degrees += 2) {
    tail += term;
    term *= statistic / static_cast<double>(degrees);
  }
  return std::min(tail, 1.0);
}

}  // namespace genrekit::learn
