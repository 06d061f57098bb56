#include "core/features.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace genrekit {

std::string_view to_string(FeatureType shape) {
  constexpr std::array<std::string_view, 4> names{"vector", "frames", "Gaussian", "tokens"};
  return names.at(static_cast<std::size_t>(shape));
}

Tokens count_tokens(std::vector<std::uint64_t> occurrences) {
  std::ranges::sort(occurrences);
  Tokens tokens;
  for (const std::uint64_t key : occurrences) {
    if (tokens.keys.empty() || tokens.keys.back() != key) {
      tokens.keys.push_back(key);
      tokens.counts.push_back(0);
    }
    ++tokens.counts.back();
  }
  return tokens;
}

void write_features(Writer& writer, const Features& features) {
  writer.write(get_feature_type(features));
  if (const auto* vector = std::get_if<Vector>(&features)) {
    writer.write(*vector);
  } else if (const auto* frames = std::get_if<Frames>(&features)) {
    writer.write(frames->values);
    writer.write(frames->hop);
  } else if (const auto* gaussian = std::get_if<Gaussian>(&features)) {
    writer.write(gaussian->mean);
    writer.write(gaussian->covariance);
  } else {
    writer.write(std::get<Tokens>(features).keys);
    writer.write(std::get<Tokens>(features).counts);
  }
}

Features read_features(Reader& reader) {
  const auto shape = reader.read<FeatureType>();
  if (shape == FeatureType::vector) return reader.read<Vector>();
  if (shape == FeatureType::frames) return Frames{reader.read<Matrix>(), reader.read<Seconds>()};
  if (shape == FeatureType::gaussian) {
    Gaussian gaussian{reader.read<Vector>(), reader.read<Matrix>()};
    const std::size_t size = gaussian.mean.size();
    Reader::expect_shape("covariance", gaussian.covariance, size, size);
    return gaussian;
  }
  Reader::expect_equal("the feature type", std::to_underlying(shape),
                       std::to_underlying(FeatureType::tokens));
  Tokens tokens{reader.read<std::vector<std::uint64_t>>(), reader.read<Vector>()};
  Reader::expect_equal("the token count", tokens.counts.size(), tokens.keys.size());
  return tokens;
}

}  // namespace genrekit
