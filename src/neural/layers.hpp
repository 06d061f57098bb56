#pragma once

// Describes the network architectures as lists of layers, which network.cpp executes.

#include "core/neural.hpp"

namespace genrekit::neural {

struct Extent {
  std::int64_t frames = 1;
  std::int64_t bands = 1;
};

struct Volume {
  std::int64_t channels = 1;
  Extent extent;

  [[nodiscard]] std::int64_t size() const { return channels * extent.frames * extent.bands; }
};

struct Window {
  Extent size;
  Extent stride;
  Extent padding;
};

struct Parameter {
  /// `product` is used in matrix products at the working precision. `scale` stays float32. `statistic` is not
  /// trained.
  enum class Role : std::uint8_t { product, scale, statistic };

  Role role = Role::product;
  std::vector<std::int64_t> shape;
  float center = 0;  ///< Initial values are uniform in [center - spread, center + spread].
  float spread = 0;

  [[nodiscard]] std::int64_t size() const;
};

enum class Operation : std::uint8_t {
  input,
  bands_as_channels,
  convolution,  ///< Parameters: weight (outputs, bands, frames, inputs), and optionally bias.
  batch_norm,   ///< Parameters: scale, shift, running mean and running variance.
  relu,
  max_pool,
  mean_pool,
  add,
  lstm,   ///< Parameters: input weight, recurrent weight and bias. Outputs the last time step.
  dense,  ///< Parameters: weight and bias. Flattens its input.
  dropout,
};

struct Layer {
  Operation operation = Operation::input;
  Volume output;
  std::vector<Parameter> parameters{};
  Window window{};
  std::size_t input = 0;   ///< Index of the input layer.
  std::size_t addend = 0;  ///< Index of the second input layer, for `add`.
};

inline constexpr float dropout_rate = 0.5F;

/// The first layer is the input, and the last layer outputs the logits.
std::vector<Layer> build_layers(const NetworkConfig& plan);

std::vector<std::string> summarize_layers(const std::vector<Layer>& layers);

}  // namespace genrekit::neural
