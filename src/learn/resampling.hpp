#pragma once

// Confidence intervals and paired tests. Errors are correlated within a group, such as an artist's songs, so
// groups are resampled and permuted instead of rows. Predictions are fixed: nothing is refitted.

#include "learn/metrics.hpp"

namespace genrekit::learn {

inline constexpr std::size_t bootstrap_resample_count = 2000;
inline constexpr std::size_t permutation_count = 9999;

/// A 95% confidence interval. NaN with fewer than two groups.
struct Interval {
  double low = undefined;
  double high = undefined;
};

struct Intervals {
  Interval accuracy;
  Interval macro_f1;
  Interval micro_f1;
  Interval kappa;  ///< NaN for multi-label data.
};

/// Returns bootstrap intervals for the metrics of `compute_scores`. The accuracy interval is widened to
/// contain the Wilson interval, because the bootstrap has zero width for a perfect score.
Intervals compute_confidence_intervals(const Labels& truth, const std::vector<Indices>& predicted,
                                       const Indices& groups, std::uint64_t seed);

/// The score of the first method minus that of the second.
struct Difference {
  double value = 0;
  Interval interval;
  double p_value = 1;  ///< Two-sided, from permuting the two methods' predictions by group.
};

struct Differences {
  Difference accuracy;
  Difference macro_f1;
};

Differences run_paired_test(const Labels& truth, const std::vector<Indices>& first,
                            const std::vector<Indices>& second, const Indices& groups, std::uint64_t seed);

/// Holm's step-down correction, which controls the family-wise error rate.
std::vector<double> apply_holm_correction(const std::vector<double>& p_values);

}  // namespace genrekit::learn
