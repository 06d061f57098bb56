#pragma once

// Statistics and labels that the feature families share.

#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <string_view>

#include "core/feature_writer.hpp"
#include "core/key.hpp"

namespace genrekit::midi {

template <std::size_t Size>
using Counts = std::array<float, Size>;

inline double sum_counts(std::span<const float> counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

/// Returns the Shannon entropy in bits.
inline double compute_entropy(std::span<const float> counts) {
  const double total = sum_counts(counts);
  double bits = 0;
  for (const float count : counts) {
    if (count > 0) bits -= count / total * std::log2(count / total);
  }
  return bits;
}

class RunningMoments {
 public:
  void add(double value) {
    count_ += 1;
    sum_ += value;
    squares_ += value * value;
  }
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double mean() const { return divide_or_zero(sum_, count_); }
  [[nodiscard]] double deviation() const {
    return std::sqrt(std::fmax(0, divide_or_zero(squares_, count_) - mean() * mean()));
  }

  /// Returns the mean with `prior` as one extra observation, so missing data gives a typical value.
  [[nodiscard]] double get_smoothed_mean(double prior) const { return (sum_ + prior) / (count_ + 1); }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// The sixteenths of a bar in drummers' counting syllables.
constexpr std::array<std::string_view, 16> slot_labels{"1", "1e", "1and", "1a", "2", "2e", "2and", "2a",
                                                       "3", "3e", "3and", "3a", "4", "4e", "4and", "4a"};

constexpr std::array<std::string_view, 12> degree_labels{"1", "flat_2", "2", "flat_3", "3", "4", "flat_5",
                                                         "5", "flat_6", "6", "flat_7", "7"};

}  // namespace genrekit::midi
