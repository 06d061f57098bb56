#include "support/neural.hpp"

#include <cmath>
#include <format>

#include "core/bytes.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace genrekit::test {

bool has_neural_module() {
#ifdef GENREKIT_HAS_NEURAL
  return true;
#else
  return false;
#endif
}

neural::EncoderConfig make_tiny_whisper_config() {
  return {.architecture = "whisper",
          .bands = 80,
          .width = 16,
          .inner_width = 24,
          .heads = 2,
          .positions = 250,
          .layers = 2};
}

std::string make_tiny_whisper_json() {
  const neural::EncoderConfig plan = make_tiny_whisper_config();
  return std::format(R"({{"model_type": "whisper", "num_mel_bins": {}, "d_model": {}, "encoder_ffn_dim": {},)"
                     R"( "encoder_attention_heads": {}, "max_source_positions": {}, "encoder_layers": {}}})",
                     plan.bands, plan.width, plan.inner_width, plan.heads, plan.positions, plan.layers);
}

Tensors make_tiny_whisper_weights(std::uint64_t seed) {
  const neural::EncoderConfig plan = make_tiny_whisper_config();
  const auto width = static_cast<std::int64_t>(plan.width);
  const auto inner = static_cast<std::int64_t>(plan.inner_width);
  Random random(seed);
  Tensors tensors;
  const auto add = [&](const std::string& name, const std::vector<std::int64_t>& shape) {
    std::size_t count = 1;
    for (const std::int64_t length : shape) count *= length;
    std::vector<float> values(count);
    for (float& value : values) value = random.normal() * std::sqrt(1.0 * shape.front() / count);
    tensors["encoder." + name] = {shape, values};
  };
  const auto add_affine = [&](const std::string& name, const std::vector<std::int64_t>& shape) {
    add(name + ".weight", shape);
    if (!name.ends_with("k_proj")) add(name + ".bias", {shape.front()});
  };
  add_affine("conv1", {width, static_cast<std::int64_t>(plan.bands), 3});
  add_affine("conv2", {width, width, 3});
  add("embed_positions.weight", {static_cast<std::int64_t>(plan.positions), width});
  for (std::size_t index = 0; index < plan.layers; ++index) {
    const std::string layer = std::format("layers.{}.", index);
    for (const char* part : {"q", "k", "v", "out"})
      add_affine(layer + "self_attn." + part + "_proj", {width, width});
    add_affine(layer + "self_attn_layer_norm", {width});
    add_affine(layer + "final_layer_norm", {width});
    add_affine(layer + "fc1", {inner, width});
    add_affine(layer + "fc2", {width, inner});
  }
  return tensors;
}

std::string encode_safetensors(const std::string& header, const std::string& data) {
  Writer writer;
  writer.write(header);
  return writer.bytes() + data;
}

std::string encode_safetensors(const Tensors& tensors) {
  std::vector<std::string> entries;
  Writer data;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = data.bytes().size();
    for (const float value : tensor.values) data.write(value);
    entries.push_back(std::format(R"("model.{}": {{"dtype": "F32", "shape": {}, "data_offsets": [{}, {}]}})",
                                  name, tensor.shape, begin, data.bytes().size()));
  }
  return encode_safetensors('{' + join(entries, ",") + '}', data.bytes());
}

}  // namespace genrekit::test
