// The encoder of Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision". Segments may
// be shorter than its 30 s input, and then use the first positional embeddings.

// Must come first, or Clang instantiates std::vector<IValue> in LibTorch 1.13 before IValue is complete.
#include <ATen/core/ivalue.h>
// Operator headers.
#include <ATen/ops/addmm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/stack.h>
#include <c10/core/InferenceMode.h>

#include <cmath>

#include "neural/backend.hpp"

namespace genrekit::neural {
namespace {

struct Affine {
  Tensor weight;
  Tensor bias;
};

struct TransformerLayer {
  Affine attention_norm;
  Affine query_key_value;
  Affine attention_output;
  Affine inner_norm;
  Affine expansion;
  Affine contraction;
};

/// Reads weights by their `transformers` names, and converts them to the layout used for inference.
class WeightLoader {
 public:
  WeightLoader(const WeightSource& source, at::TensorOptions options) : source_(source), options_(options) {}

  [[nodiscard]] Tensor read(const std::string& name, const std::vector<std::int64_t>& shape) const {
    return view_as_tensor(source_("encoder." + name, shape), shape).clone().to(options_.device());
  }

  [[nodiscard]] Affine read_norm(const std::string& name, std::int64_t width) const {
    return {read(name + ".weight", {width}), read(name + ".bias", {width})};
  }

  [[nodiscard]] Affine read_linear(const std::string& name, std::int64_t inputs, std::int64_t outputs) const {
    return make_affine(read(name + ".weight", {outputs, inputs}), read(name + ".bias", {outputs}));
  }

  /// Reads a convolution as a matrix product over three concatenated frames.
  [[nodiscard]] Affine read_convolution(const std::string& name, std::int64_t inputs,
                                        std::int64_t outputs) const {
    return make_affine(read(name + ".weight", {outputs, inputs, 3}).transpose(1, 2).flatten(1),
                       read(name + ".bias", {outputs}));
  }

  /// Fuses the query, key and value projections, and folds the attention scale into the query.
  [[nodiscard]] Affine read_projections(const std::string& name, std::int64_t width,
                                        std::int64_t heads) const {
    const double scale = std::sqrt(static_cast<double>(heads) / width);
    const auto read_weight = [&](const char* part) { return read(name + part + ".weight", {width, width}); };
    const Tensor query_bias = read(name + "q_proj.bias", {width}).mul(scale);
    return make_affine(
        at::cat({read_weight("q_proj").mul(scale), read_weight("k_proj"), read_weight("v_proj")}),
        at::cat({query_bias, query_bias.mul(0), read(name + "v_proj.bias", {width})}));
  }

 private:
  [[nodiscard]] Affine make_affine(const Tensor& weight, const Tensor& bias) const {
    return {weight.to(options_).t().contiguous(), bias.to(options_)};
  }

  const WeightSource& source_;
  at::TensorOptions options_;
};

Tensor project(const Tensor& rows, const Affine& affine) {
  return at::addmm(affine.bias, rows.to(affine.weight.dtype()), affine.weight);
}

Tensor normalize(const Tensor& rows, const Affine& affine) {
  return at::layer_norm(rows, {rows.size(1)}, affine.weight, affine.bias);
}

Tensor apply_gelu(Tensor values) { return at::gelu_(values); }

/// The input and the output have shape (segments, frames, channels).
Tensor convolve(const Tensor& input, const Affine& affine, std::int64_t stride) {
  const Tensor windows = at::constant_pad_nd(input, {0, 0, 1, 1}).unfold(1, 3, stride).transpose(2, 3);
  return apply_gelu(project(windows.flatten(2).flatten(0, 1), affine))
      .view({input.size(0), windows.size(1), -1});
}

class Whisper final : public Encoder {
 public:
  Whisper(const EncoderConfig& plan, const WeightLoader& loader)
      : heads_(plan.heads),
        width_(plan.width),
        conv1_(loader.read_convolution("conv1", plan.bands, width_)),
        conv2_(loader.read_convolution("conv2", width_, width_)),
        positions_(
            loader.read("embed_positions.weight", {static_cast<std::int64_t>(plan.positions), width_})) {
    for (std::size_t index = 0; index < plan.layers; ++index) {
      const std::string name = "layers." + std::to_string(index) + '.';
      layers_.push_back({loader.read_norm(name + "self_attn_layer_norm", width_),
                         loader.read_projections(name + "self_attn.", width_, heads_),
                         loader.read_linear(name + "self_attn.out_proj", width_, width_),
                         loader.read_norm(name + "final_layer_norm", width_),
                         loader.read_linear(name + "fc1", width_, plan.inner_width),
                         loader.read_linear(name + "fc2", plan.inner_width, width_)});
    }
  }

  [[nodiscard]] Encoding encode(const Segments& segments) const override {
    set_thread_count(1);
    return translate_torch_errors([&] {
      const c10::InferenceMode inference;
      return run_layers(view_as_tensor(segments).to(conv1_.weight.options()));
    });
  }

 private:
  [[nodiscard]] Encoding run_layers(const Tensor& input) const {
    const Tensor convolved = convolve(convolve(input, conv1_, 1), conv2_, 2);
    // The residual stream stays in float32, because bfloat16 would round away the layers' small updates.
    Tensor residual = convolved.to(at::kFloat).add_(positions_.narrow(0, 0, convolved.size(1))).flatten(0, 1);
    std::vector<Tensor> means;
    std::vector<Tensor> deviations;
    for (const TransformerLayer& layer : layers_) {
      const Tensor projected = project(normalize(residual, layer.attention_norm), layer.query_key_value);
      residual.add_(project(apply_attention(projected, input.size(0)), layer.attention_output));
      const Tensor inner = apply_gelu(project(normalize(residual, layer.inner_norm), layer.expansion));
      residual.add_(project(inner, layer.contraction));
      means.push_back(residual.mean(0));
      deviations.push_back(residual.sub(means.back()).square_().mean(0).sqrt_());
    }
    return {to_matrix(at::stack(means)), to_matrix(at::stack(deviations))};
  }

  /// Applies self-attention within each segment. Each row of `projected` concatenates a query, a key and a
  /// value.
  [[nodiscard]] Tensor apply_attention(const Tensor& projected, std::int64_t segments) const {
    const std::int64_t head_width = width_ / heads_;
    const Tensor parts = projected.view({segments, -1, 3, heads_, head_width}).permute({0, 2, 3, 1, 4});
    const Tensor result = projected.new_empty({segments, parts.size(3), heads_, head_width});
    for (std::int64_t segment = 0; segment < segments; ++segment) {
      const Tensor segment_parts = parts[segment].contiguous();
      const Tensor attention = segment_parts[0].bmm(segment_parts[1].transpose(1, 2)).softmax(-1);
      result[segment].copy_(attention.bmm(segment_parts[2]).transpose(0, 1));
    }
    return result.view({-1, width_});
  }

  std::int64_t heads_;
  std::int64_t width_;
  Affine conv1_;
  Affine conv2_;
  Tensor positions_;
  std::vector<TransformerLayer> layers_;
};

}  // namespace

std::unique_ptr<Encoder> make_whisper_encoder(const EncoderConfig& plan, const WeightSource& weights,
                                              at::TensorOptions options) {
  return std::make_unique<Whisper>(plan, WeightLoader(weights, options));
}

}  // namespace genrekit::neural
