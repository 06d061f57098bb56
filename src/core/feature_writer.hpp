#pragma once

#include <cassert>
#include <cmath>
#include <concepts>
#include <format>
#include <numeric>
#include <span>
#include <string>

#include "core/features.hpp"

namespace genrekit {

/// Returns 0 unless `denominator` is positive.
inline double divide_or_zero(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

/// Collects a feature vector. Each value is named where it is computed, so names and values stay aligned. An
/// extractor must add the same names for every input.
class FeatureWriter {
 public:
  using Labels = std::span<const std::string_view>;

  /// Column names are formatted, and appended to `names`, only if `names` is not null.
  explicit FeatureWriter(std::vector<std::string>* names = nullptr) : names_(names) {}

  /// Prefixes subsequent names with `family` and a dot.
  void set_family(std::string_view family) { family_ = family; }

  template <class... Args>
  void add_formatted(double value, std::format_string<Args...> name, Args&&... args) {
    values_.push_back(static_cast<float>(value));
    if (names_ != nullptr) add_name(std::format(name, std::forward<Args>(args)...), "");
  }

  void add(std::string_view name, double value) { add(name, "", value); }

  /// The name is `prefix` and `label`, joined by an underscore if neither is empty.
  void add(std::string_view prefix, std::string_view label, double value) {
    values_.push_back(static_cast<float>(value));
    if (names_ != nullptr) add_name(prefix, label);
  }

  /// Adds sqrt(count / total). The square root equalizes the variance of rare and frequent events.
  void add_fraction(std::string_view name, double count, double total) {
    add(name, std::sqrt(divide_or_zero(count, total)));
  }

  /// For a name that is expensive to format: `format_name` is called only if names are collected.
  void add_fraction(std::invocable auto format_name, double count, double total) {
    add_fraction(names_ != nullptr ? format_name() : std::string(), count, total);
  }

  void add_fractions(std::string_view prefix, Labels labels, std::span<const float> counts, double total) {
    assert(labels.size() == counts.size());
    for (std::size_t index = 0; index < counts.size(); ++index)
      add(prefix, labels[index], std::sqrt(divide_or_zero(counts[index], total)));
  }

  void add_fractions(std::string_view prefix, Labels labels, std::span<const float> counts) {
    add_fractions(prefix, labels, counts, std::accumulate(counts.begin(), counts.end(), 0.0));
  }

  /// Adds log(1 + count / extent).
  void add_rate(std::string_view name, double count, double extent) {
    add(name, std::log1p(divide_or_zero(count, extent)));
  }

  [[nodiscard]] const Vector& values() const { return values_; }

 private:
  void add_name(std::string_view prefix, std::string_view label) {
    names_->push_back(std::format("{}{}{}{}{}", family_, family_.empty() ? "" : ".", prefix,
                                  prefix.empty() || label.empty() ? "" : "_", label));
  }

  Vector values_;
  std::vector<std::string>* names_;
  std::string_view family_;
};

}  // namespace genrekit
