#pragma once

// The four types of features that an extractor can produce for one song.

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "core/bytes.hpp"
#include "core/matrix.hpp"
#include "core/units.hpp"

namespace genrekit {

using Vector = std::vector<float>;

/// One row per frame.
struct Frames {
  Matrix values;
  Seconds hop;
  bool operator==(const Frames&) const = default;
};

struct Gaussian {
  Vector mean;
  Matrix covariance;
  bool operator==(const Gaussian&) const = default;
};

/// Token counts in ascending key order. After a vocabulary transform the keys are column indices, as in a
/// sparse vector.
struct Tokens {
  std::vector<std::uint64_t> keys;
  std::vector<float> counts;
  bool operator==(const Tokens&) const = default;
};

using Features = std::variant<Vector, Frames, Gaussian, Tokens>;

/// In the order of the alternatives of Features.
enum class FeatureType : std::uint8_t { vector, frames, gaussian, tokens };

inline FeatureType get_feature_type(const Features& features) {
  return static_cast<FeatureType>(features.index());
}
std::string_view to_string(FeatureType shape);

/// Counts the occurrences of each key.
Tokens count_tokens(std::vector<std::uint64_t> occurrences);

void write_features(Writer& writer, const Features& features);
Features read_features(Reader& reader);

}  // namespace genrekit
