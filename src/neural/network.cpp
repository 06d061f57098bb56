// Executes and trains a list of layers. Matrix products and activations use the working precision; the master
// weights that Adam updates are always float32.

// Must come first, or Clang instantiates std::vector<IValue> in LibTorch 1.13 before IValue is complete.
#include <ATen/core/ivalue.h>
// Operator headers.
#include <ATen/core/grad_mode.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/sqrt.h>

#include <cmath>

#include "core/random.hpp"
#include "neural/backend.hpp"
#include "neural/layers.hpp"

namespace genrekit::neural {
namespace {

using Role = Parameter::Role;

/// Frames map to the width, because convolution kernels need a long width and the band axis soon shrinks
/// to 1.
std::array<std::int64_t, 2> to_height_width(Extent extent) { return {extent.bands, extent.frames}; }

std::vector<Parameter> collect_parameters(const std::vector<Layer>& layers) {
  std::vector<Parameter> all;
  for (const Layer& layer : layers) all.insert(all.end(), layer.parameters.begin(), layer.parameters.end());
  return all;
}

/// Consumes values from the front of `values`, and returns them as a tensor of `shape`.
Tensor consume_tensor(std::span<const float>& values, at::IntArrayRef shape) {
  const auto count = static_cast<std::size_t>(c10::multiply_integers(shape));
  if (count > values.size())
    throw std::runtime_error("too few weights: the next parameter needs " + std::to_string(count) + ", but " +
                             std::to_string(values.size()) + " remain");
  return view_as_tensor(std::exchange(values, values.subspan(count)).first(count), shape);
}

at::TensorOptions get_working_options(const Parameter& parameter, at::TensorOptions options) {
  return parameter.role == Role::product ? options : options.dtype(at::kFloat);
}

/// Generates the mask here, because LibTorch's generator is shared by all threads and differs between
/// devices.
Tensor apply_dropout(const Tensor& input, Random& random) {
  std::vector<float> mask(input.numel());
  for (float& factor : mask)
    factor = static_cast<float>(random.uniform() >= dropout_rate) / (1 - dropout_rate);
  return input.mul(view_as_tensor(mask, input.sizes()).clone().to(input.options()));
}

Tensor run_lstm(const Tensor& input, const Tensor* weights) {
  const Tensor steps = input.flatten(2).permute({2, 0, 1}).contiguous();
  const Tensor initial_state = input.new_zeros({1, input.size(0), weights[1].size(1)});
  const std::vector<Tensor> parameters{weights[0], weights[1], weights[2],
                                       input.new_zeros(weights[2].sizes())};
  return std::get<1>(at::lstm(steps, {initial_state, initial_state}, parameters, /*has_biases=*/true,
                              /*num_layers=*/1, /*dropout=*/0, at::GradMode::is_enabled(),
                              /*bidirectional=*/false, /*batch_first=*/false))[0];
}

/// Activations have shape (segments, channels, bands, frames) in channels-last memory order. `random` is null
/// unless the network is being trained.
Tensor run_layer(const Layer& layer, const std::vector<Tensor>& outputs, const Tensor* weights,
                 Random* random) {
  const Tensor& input = outputs[layer.input];
  const auto& [size, stride, padding] = layer.window;
  switch (layer.operation) {
    case Operation::input:
      break;
    case Operation::bands_as_channels:
      return input.transpose(2, 3).permute({0, 3, 1, 2});
    case Operation::convolution:
      return at::conv2d(input.contiguous(at::MemoryFormat::ChannelsLast), weights[0].permute({0, 3, 1, 2}),
                        layer.parameters.size() > 1 ? weights[1] : Tensor(), to_height_width(stride),
                        to_height_width(padding))
          .contiguous(at::MemoryFormat::ChannelsLast);
    case Operation::batch_norm:
      return at::batch_norm(input, weights[0], weights[1], weights[2], weights[3], random != nullptr,
                            /*momentum=*/0.1, /*eps=*/1e-5, /*cudnn_enabled=*/true);
    case Operation::relu:
      return input.relu_();
    case Operation::max_pool:
      return at::max_pool2d(input, to_height_width(size), to_height_width(stride), to_height_width(padding));
    case Operation::mean_pool:
      return at::avg_pool2d(input, to_height_width(size), to_height_width(stride));
    case Operation::add:
      return input.add_(outputs[layer.addend]);
    case Operation::lstm:
      return run_lstm(input, weights);
    case Operation::dense:
      return at::linear(input.dim() == 4 ? input.permute({0, 2, 3, 1}).flatten(1) : input, weights[0],
                        weights[1]);
    case Operation::dropout:
      return random != nullptr ? apply_dropout(input, *random) : input;
  }
  return input;
}

struct Graph {
  std::vector<Layer> layers;
  at::TensorOptions options;
  std::vector<Tensor> weights{};  ///< The parameters of all layers, in layer order.

  Tensor compute_logits(const Segments& segments, Random* random) const {
    std::vector<Tensor> outputs{view_as_tensor(segments).to(options).unsqueeze(1).transpose(2, 3)};
    const Tensor* layer_weights = weights.data();
    for (const Layer& layer : std::span(layers).subspan(1)) {
      outputs.push_back(run_layer(layer, outputs, layer_weights, random));
      layer_weights += layer.parameters.size();
    }
    return outputs.back().to(at::kFloat);
  }

  [[nodiscard]] Matrix forward(const Segments& segments, std::size_t threads) const {
    set_thread_count(threads);
    const at::NoGradGuard no_gradients;
    return translate_torch_errors([&] { return to_matrix(compute_logits(segments, nullptr)); });
  }
};

class TrainedNetwork final : public Network {
 public:
  TrainedNetwork(const NetworkConfig& plan, std::span<const float> weights, at::TensorOptions options)
      : graph_{build_layers(plan), options} {
    for (const Parameter& parameter : collect_parameters(graph_.layers)) {
      graph_.weights.push_back(
          consume_tensor(weights, parameter.shape).clone().to(get_working_options(parameter, options)));
    }
    if (!weights.empty())
      throw std::runtime_error("too many weights: " + std::to_string(weights.size()) + " are unused");
  }

  [[nodiscard]] Matrix forward(const Segments& segments) const override {
    return graph_.forward(segments, 1);
  }

 private:
  Graph graph_;
};

class AdamTrainer final : public Trainer {
 public:
  AdamTrainer(const NetworkConfig& plan, const TrainerSettings& settings, at::TensorOptions options)
      : settings_(settings), graph_{build_layers(plan), options} {
    Random random(settings.seed);
    for (const Parameter& parameter : collect_parameters(graph_.layers)) {
      std::vector<float> values(parameter.size());
      for (float& value : values) value = parameter.center + parameter.spread * (2 * random.uniform() - 1);
      const Tensor master = view_as_tensor(values, {parameter.size()}).clone().to(options.device());
      adam_states_.push_back({master, master.new_zeros(master.sizes()), master.new_zeros(master.sizes())});
      // In float32 the working weights share their memory with the master weights.
      graph_.weights.push_back(
          master.view(parameter.shape).to(get_working_options(parameter, options)).detach());
      graph_.weights.back().requires_grad_(parameter.role != Role::statistic);
    }
  }

  [[nodiscard]] Matrix forward(const Segments& segments) const override {
    return graph_.forward(segments, settings_.threads);
  }

  float train_step(const Segments& batch, const Matrix& targets, float learning_rate) override {
    set_thread_count(settings_.threads);
    return translate_torch_errors([&] {
      Random random(settings_.seed, ++steps_);
      const Tensor logits = graph_.compute_logits(batch, &random);
      const Tensor target_tensor = view_as_tensor(targets.values(), logits.sizes()).to(logits.device());
      const Tensor loss = settings_.loss == Loss::categorical_cross_entropy
                              ? logits.log_softmax(1).mul(target_tensor).sum(1).mean().neg()
                              : at::binary_cross_entropy_with_logits(logits, target_tensor);
      loss.backward();
      const at::NoGradGuard no_gradients;
      for (std::size_t i = 0; i < adam_states_.size(); ++i) {
        if (graph_.weights[i].requires_grad())
          update_parameter(adam_states_[i], graph_.weights[i], learning_rate);
      }
      return loss.item<float>();
    });
  }

  [[nodiscard]] std::vector<float> get_weights() const override {
    return concatenate_members({&AdamState::master});
  }

  [[nodiscard]] std::vector<float> get_state() const override { return concatenate_members(state_members); }

  void restore_state(std::span<const float> state, std::size_t steps) override {
    const at::NoGradGuard no_gradients;
    for (const Member member : state_members) {
      for (const AdamState& adam : adam_states_)
        (adam.*member).copy_(consume_tensor(state, adam.master.sizes()));
    }
    for (std::size_t i = 0; i < adam_states_.size(); ++i)
      graph_.weights[i].view(-1).copy_(adam_states_[i].master);
    steps_ = steps;
  }

  [[nodiscard]] std::vector<std::string> format_summary() const override {
    return summarize_layers(graph_.layers);
  }

 private:
  /// One parameter's flattened float32 master weights, and Adam's first and second moment estimates.
  struct AdamState {
    Tensor master;
    Tensor first_moment;
    Tensor second_moment;
  };
  using Member = Tensor AdamState::*;
  static constexpr std::initializer_list<Member> state_members{&AdamState::master, &AdamState::first_moment,
                                                               &AdamState::second_moment};

  [[nodiscard]] std::vector<float> concatenate_members(std::initializer_list<Member> members) const {
    std::size_t total = 0;
    for (const AdamState& adam : adam_states_) total += adam.master.numel();
    std::vector<float> values(total * members.size());
    std::span<const float> remaining = values;
    for (const Member member : members) {
      for (const AdamState& adam : adam_states_)
        consume_tensor(remaining, adam.master.sizes()).copy_(adam.*member);
    }
    return values;
  }

  /// Applies the Adam update (Kingma and Ba). On a CPU it runs in cache-sized chunks, so that each value is
  /// loaded from memory only once.
  void update_parameter(const AdamState& adam, const Tensor& working, double learning_rate) const {
    constexpr double beta1 = 0.9;
    constexpr double beta2 = 0.999;
    constexpr double epsilon = 1e-8;
    constexpr std::int64_t chunk_size_per_thread = 32768;
    const double correction = std::sqrt(1 - std::pow(beta2, steps_));
    const double step_size = learning_rate * correction / (1 - std::pow(beta1, steps_));
    const double decay = working.dim() > 1 ? learning_rate * settings_.weight_decay : 0;

    const Tensor gradients = working.grad().reshape(-1);
    const Tensor flat = working.view(-1);
    const std::int64_t total = flat.numel();
    const std::int64_t chunk_size =
        working.is_cpu() ? chunk_size_per_thread * static_cast<std::int64_t>(settings_.threads) : total;
    for (std::int64_t first = 0; first < total; first += chunk_size) {
      const auto get_chunk = [&](const Tensor& tensor) { return tensor.slice(0, first, first + chunk_size); };
      Tensor scratch = get_chunk(gradients).to(at::kFloat);
      const Tensor first_moment = get_chunk(adam.first_moment).mul_(beta1).add_(scratch, 1 - beta1);
      const Tensor second_moment =
          get_chunk(adam.second_moment).mul_(beta2).addcmul_(scratch, scratch, 1 - beta2);
      at::sqrt_out(scratch, second_moment).add_(epsilon * correction);
      const Tensor master = get_chunk(adam.master);
      if (decay > 0) master.mul_(1 - decay);
      get_chunk(flat).copy_(master.addcdiv_(first_moment, scratch, -step_size));
    }
    working.mutable_grad().reset();
  }

  TrainerSettings settings_;
  Graph graph_;
  std::vector<AdamState> adam_states_;
  std::size_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Trainer> make_adam_trainer(const NetworkConfig& plan, const TrainerSettings& settings,
                                           at::TensorOptions options) {
  return std::make_unique<AdamTrainer>(plan, settings, options);
}

std::unique_ptr<Network> make_trained_network(const NetworkConfig& plan, std::span<const float> weights,
                                              at::TensorOptions options) {
  return std::make_unique<TrainedNetwork>(plan, weights, options);
}

}  // namespace genrekit::neural
