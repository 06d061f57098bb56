#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/features.hpp"
#include "core/input.hpp"

namespace genrekit::audio {

/// `excerpts` analyzes evenly spaced excerpts of a long track. A short clip is always read completely.
enum class Coverage : std::uint8_t { excerpts, full };

/// Returns one finite value per entry of `get_auto_columns()`. Appends decoding errors to `warnings`. Throws
/// NoPrediction for silent or too short audio, and otherwise Error, without the path.
Vector extract_auto_features(const Input& input, Coverage coverage, std::vector<std::string>& warnings);

/// Returns the column names, each of the form `family.detail`.
const std::vector<std::string>& get_auto_columns();

}  // namespace genrekit::audio
