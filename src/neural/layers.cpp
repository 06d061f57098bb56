#include "neural/layers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numeric>

namespace genrekit::neural {
namespace {

using Role = Parameter::Role;

/// Square filters, padded so that only the stride reduces the output size.
struct Filters {
  std::int64_t count = 0;
  std::int64_t size = 3;
  std::int64_t stride = 1;
};

struct Pooling {
  std::int64_t size = 2;
  std::int64_t stride = 2;
};

/// The geometry of a sliding window along one axis.
struct AxisWindow {
  std::int64_t size;
  std::int64_t stride;
  std::int64_t padding;
  std::int64_t position_count;
};

/// A window with only one position is cropped to the taps that overlap the input. This changes no result, and
/// saves two thirds of the work once the band axis has length 1.
AxisWindow compute_axis_window(std::int64_t length, std::int64_t size, std::int64_t stride) {
  const std::int64_t padding = (size - 1) / 2;
  if (length <= stride) return {std::min(length, size - padding), length, 0, 1};
  return {size, stride, padding, (length + 2 * padding - size) / stride + 1};
}

/// Uses He uniform initialization.
Parameter make_weight(std::vector<std::int64_t> shape) {
  Parameter result{Role::product, std::move(shape)};
  result.spread = std::sqrt(6.0F * result.shape.front() / result.size());
  return result;
}

Parameter make_bias(std::int64_t count) { return {Role::product, {count}}; }

class NetworkBuilder {
 public:
  explicit NetworkBuilder(Extent input) : layers_{{Operation::input, {1, input}}} {}

  [[nodiscard]] std::size_t last() const { return last_; }
  [[nodiscard]] Volume volume() const { return layers_[last_].output; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }

  /// Makes the next layer read the output of the earlier layer `layer`.
  NetworkBuilder& set_input(std::size_t layer) {
    last_ = layer;
    return *this;
  }

  NetworkBuilder& add_bands_as_channels() {
    return append({Operation::bands_as_channels, {volume().extent.bands, {volume().extent.frames, 1}}});
  }

  NetworkBuilder& add_convolution(Filters filters) {
    add_unbiased_convolution(filters).layers_.back().parameters.push_back(make_bias(filters.count));
    return *this;
  }

  NetworkBuilder& add_normalized_convolution(Filters filters, float initial_scale = 1) {
    const std::vector<std::int64_t> shape{filters.count};
    add_unbiased_convolution(filters);
    return append({Operation::batch_norm,
                   volume(),
                   {{Role::scale, shape, initial_scale},
                    {Role::scale, shape},
                    {Role::statistic, shape},
                    {Role::statistic, shape, 1}}});
  }

  NetworkBuilder& add_max_pool(Pooling pooling = {}) {
    return append(
        make_windowed_layer(Operation::max_pool, {volume().channels, pooling.size, pooling.stride}));
  }

  NetworkBuilder& add_mean_pool() {
    return append(make_windowed_layer(Operation::mean_pool, {volume().channels, 2, 2}));
  }

  NetworkBuilder& add_global_mean() {
    const Extent extent = volume().extent;
    return append({Operation::mean_pool, {volume().channels, {}}, {}, {extent, extent, {0, 0}}});
  }

  NetworkBuilder& add_relu() { return append({Operation::relu, volume()}); }
  NetworkBuilder& add_dropout() { return append({Operation::dropout, volume()}); }
  NetworkBuilder& add_shortcut(std::size_t other) {
    return append({.operation = Operation::add, .output = volume(), .addend = other});
  }

  NetworkBuilder& add_lstm(std::int64_t units) {
    const float spread = 1 / std::sqrt(static_cast<float>(units));
    return append({Operation::lstm,
                   {units, {}},
                   {{Role::product, {4 * units, volume().channels}, 0, spread},
                    {Role::product, {4 * units, units}, 0, spread},
                    make_bias(4 * units)}});
  }

  NetworkBuilder& add_dense(std::int64_t units) {
    return append({Operation::dense, {units, {}}, {make_weight({units, volume().size()}), make_bias(units)}});
  }

  /// Uses small initial weights, so that training starts from uniform probabilities.
  NetworkBuilder& add_logits(std::int64_t classes) {
    add_dense(classes).layers_.back().parameters.front().spread /= 10;
    return *this;
  }

 private:
  NetworkBuilder& add_unbiased_convolution(Filters filters) {
    Layer layer = make_windowed_layer(Operation::convolution, filters);
    const Extent size = layer.window.size;
    layer.parameters = {make_weight({filters.count, size.bands, size.frames, volume().channels})};
    return append(std::move(layer));
  }

  [[nodiscard]] Layer make_windowed_layer(Operation operation, Filters filters) const {
    const AxisWindow frame_axis = compute_axis_window(volume().extent.frames, filters.size, filters.stride);
    const AxisWindow band_axis = compute_axis_window(volume().extent.bands, filters.size, filters.stride);
    return {operation,
            {filters.count, {frame_axis.position_count, band_axis.position_count}},
            {},
            {{frame_axis.size, band_axis.size},
             {frame_axis.stride, band_axis.stride},
             {frame_axis.padding, band_axis.padding}}};
  }

  NetworkBuilder& append(Layer layer) {
    layer.input = last_;
    last_ = layers_.size();
    layers_.push_back(std::move(layer));
    return *this;
  }

  std::vector<Layer> layers_;
  std::size_t last_ = 0;
};

void build_lenet5(NetworkBuilder& builder) {
  builder.add_convolution({.count = 6, .size = 5}).add_relu().add_mean_pool();
  builder.add_convolution({.count = 16, .size = 5}).add_relu().add_mean_pool();
  builder.add_dense(120).add_relu().add_dense(84).add_relu();
}

void add_classifier_head(NetworkBuilder& builder) {
  builder.add_dense(4096).add_relu().add_dropout().add_dense(4096).add_relu().add_dropout();
}

void build_alexnet(NetworkBuilder& builder) {
  constexpr Pooling overlapping{.size = 3, .stride = 2};
  builder.add_normalized_convolution({.count = 96, .size = 11, .stride = 4})
      .add_relu()
      .add_max_pool(overlapping);
  builder.add_normalized_convolution({.count = 256, .size = 5}).add_relu().add_max_pool(overlapping);
  for (const int count : {384, 384, 256}) builder.add_normalized_convolution({.count = count}).add_relu();
  add_classifier_head(builder.add_max_pool(overlapping));
}

struct Stage {
  int width;
  int depth;
};

void build_vgg16(NetworkBuilder& builder) {
  for (const auto [width, depth] : {Stage{64, 2}, {128, 2}, {256, 3}, {512, 3}, {512, 3}}) {
    for (int i = 0; i < depth; ++i) builder.add_normalized_convolution({.count = width}).add_relu();
    builder.add_max_pool();
  }
  add_classifier_head(builder);
}

void add_bottleneck(NetworkBuilder& builder, std::int64_t width, std::int64_t stride) {
  const std::size_t entry = builder.last();
  if (builder.volume().channels != 4 * width) {
    builder.add_normalized_convolution({.count = 4 * width, .size = 1, .stride = stride});
  }
  const std::size_t shortcut = builder.last();
  builder.set_input(entry).add_normalized_convolution({.count = width, .size = 1}).add_relu();
  builder.add_normalized_convolution({.count = width, .stride = stride}).add_relu();
  // A scale of 0 initializes the block to its shortcut, which makes training converge much faster.
  builder.add_normalized_convolution({.count = 4 * width, .size = 1}, 0).add_shortcut(shortcut).add_relu();
}

void build_resnet50(NetworkBuilder& builder) {
  builder.add_normalized_convolution({.count = 64, .size = 7, .stride = 2})
      .add_relu()
      .add_max_pool({.size = 3, .stride = 2});
  for (const auto [width, depth] : {Stage{64, 3}, {128, 4}, {256, 6}, {512, 3}}) {
    for (int i = 0; i < depth; ++i) add_bottleneck(builder, width, i == 0 && width > 64 ? 2 : 1);
  }
  builder.add_global_mean();
}

void build_lstm_cnn(NetworkBuilder& builder) {
  builder.add_bands_as_channels();
  for (int block = 0; block < 2; ++block) {
    builder.add_normalized_convolution({.count = 128, .size = 5})
        .add_max_pool({.size = 3, .stride = 3})
        .add_relu();
  }
  builder.add_lstm(128).add_dropout();
}

}  // namespace

std::int64_t Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::vector<Layer> build_layers(const NetworkConfig& plan) {
  constexpr std::array architecture_builders{build_lenet5, build_alexnet, build_vgg16, build_resnet50,
                                             build_lstm_cnn};
  NetworkBuilder builder({static_cast<std::int64_t>(plan.frames), static_cast<std::int64_t>(plan.bands)});
  architecture_builders.at(static_cast<std::size_t>(plan.architecture))(builder);
  return builder.add_logits(static_cast<std::int64_t>(plan.classes)).layers();
}

std::vector<std::string> summarize_layers(const std::vector<Layer>& layers) {
  constexpr std::array names{"input",    "bands as channels", "convolution",  "batch norm", "ReLU",
                             "max pool", "mean pool",         "add shortcut", "LSTM",       "dense",
                             "dropout"};
  const auto format_row = [](const std::string& name, const std::string& output, const std::string& weights) {
    std::array<char, 100> text{};
    std::snprintf(text.data(), text.size(), "%-20s %-26s %10s", name.c_str(), output.c_str(),
                  weights.c_str());
    return std::string(text.data());
  };
  const auto format_extent = [](Extent extent) {
    return std::to_string(extent.frames) + " x " + std::to_string(extent.bands);
  };
  std::vector<std::string> lines{format_row("layer", "frames x bands x channels", "weights")};
  std::int64_t total = 0;
  for (const Layer& layer : layers) {
    std::int64_t weights = 0;
    for (const Parameter& parameter : layer.parameters) {
      if (parameter.role != Role::statistic) weights += parameter.size();
    }
    total += weights;
    std::string name = names.at(static_cast<std::size_t>(layer.operation));
    if (layer.operation == Operation::convolution) name += ' ' + format_extent(layer.window.size);
    lines.push_back(
        format_row(name, format_extent(layer.output.extent) + " x " + std::to_string(layer.output.channels),
                   std::to_string(weights)));
  }
  lines.push_back(format_row("total", "", std::to_string(total)));
  return lines;
}

}  // namespace genrekit::neural
