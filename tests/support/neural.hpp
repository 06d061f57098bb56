#pragma once

// A small encoder with random weights, and its safetensors encoding.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/neural.hpp"

namespace genrekit::test {

/// Whether this build has the neural module. Tests that need it skip otherwise.
bool has_neural_module();

struct NamedTensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};
using Tensors = std::map<std::string, NamedTensor>;

/// Whisper with 2 layers of 16 units, for up to 5 s.
neural::EncoderConfig make_tiny_whisper_config();
std::string make_tiny_whisper_json();
Tensors make_tiny_whisper_weights(std::uint64_t seed);

/// Returns the bytes of a safetensors file.
std::string encode_safetensors(const std::string& header, const std::string& data);
std::string encode_safetensors(const Tensors& tensors);

}  // namespace genrekit::test
