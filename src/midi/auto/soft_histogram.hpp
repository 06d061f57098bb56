#pragma once

#include <span>
#include <vector>

#include "midi/auto/statistics.hpp"

namespace genrekit::midi {

/// A histogram with linear binning: each value is split between the two adjacent bin centers.
class SoftHistogram {
 public:
  /// `centers` has at least two ascending values and must outlive the histogram.
  explicit SoftHistogram(std::span<const int> centers) : centers_(centers), weights_(centers.size()) {}

  void add(double value, double weight = 1);

  /// Adds one fraction per center, named `prefix` + "_near_" + center + `unit`.
  void write_fractions(std::string_view prefix, std::string_view unit, double total,
                       FeatureWriter& writer) const;
  void write_fractions(std::string_view prefix, std::string_view unit, FeatureWriter& writer) const {
    write_fractions(prefix, unit, sum_counts(weights_), writer);
  }

 private:
  std::span<const int> centers_;
  std::vector<float> weights_;
};

}  // namespace genrekit::midi
