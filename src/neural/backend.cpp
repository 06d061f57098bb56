#include "neural/backend.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <malloc.h>

namespace genrekit::neural {
namespace {

bool has_fast_bfloat16(Device device) {
  if (device == Device::cuda) return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
#ifdef __x86_64__
  return at::hasMKLDNN() && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

class TorchModule final : public Module {
 public:
  TorchModule() {
    // Without these settings each large tensor gets a new memory mapping, and page faults recur on every
    // step.
    constexpr int mmap_threshold = 32 << 20;
    constexpr int trim_threshold = 1 << 30;
    mallopt(M_MMAP_THRESHOLD, mmap_threshold);
    mallopt(M_TRIM_THRESHOLD, trim_threshold);
    mallopt(M_TOP_PAD, 2 * mmap_threshold);
  }

  [[nodiscard]] Placement resolve_placement(Placement requested) const override {
    if (requested.device != Device::cpu) {
      const bool has_cuda = translate_torch_errors([] { return at::hasCUDA(); });
      if (requested.device == Device::cuda && !has_cuda) {
        throw std::runtime_error(
            "there is no CUDA device, or this LibTorch was built without CUDA; use --device cpu");
      }
      requested.device = has_cuda ? Device::cuda : Device::cpu;
    }
    if (requested.precision == Precision::automatic) {
      requested.precision = has_fast_bfloat16(requested.device) ? Precision::bfloat16 : Precision::float32;
    }
    return requested;
  }

  [[nodiscard]] std::unique_ptr<Trainer> create_trainer(const NetworkConfig& plan,
                                                        const TrainerSettings& settings,
                                                        Placement placement) const override {
    set_thread_count(settings.threads);
    return translate_torch_errors(
        [&] { return make_adam_trainer(plan, settings, make_tensor_options(resolve_placement(placement))); });
  }

  [[nodiscard]] std::unique_ptr<Network> load_network(const NetworkConfig& plan,
                                                      std::span<const float> weights,
                                                      Placement placement) const override {
    set_thread_count(1);
    return translate_torch_errors([&] {
      return make_trained_network(plan, weights, make_tensor_options(resolve_placement(placement)));
    });
  }

  [[nodiscard]] std::unique_ptr<Encoder> load_encoder(const EncoderConfig& plan, const WeightSource& weights,
                                                      Placement placement) const override {
    if (plan.architecture != "whisper") {
      throw std::runtime_error("model_type is '" + plan.architecture + "', expected 'whisper'");
    }
    set_thread_count(1);
    return translate_torch_errors([&] {
      return make_whisper_encoder(plan, weights, make_tensor_options(resolve_placement(placement)));
    });
  }
};

}  // namespace

at::TensorOptions make_tensor_options(Placement placement) {
  return at::TensorOptions(placement.device == Device::cuda ? at::kCUDA : at::kCPU)
      .dtype(placement.precision == Precision::bfloat16 ? at::kBFloat16 : at::kFloat);
}

Tensor view_as_tensor(std::span<const float> values, at::IntArrayRef shape) {
  assert(c10::multiply_integers(shape) == std::ssize(values));
  return at::from_blob(const_cast<float*>(values.data()), shape, at::kFloat);
}

Tensor view_as_tensor(const Segments& segments) {
  return view_as_tensor(segments.values.values(), {static_cast<std::int64_t>(segments.count()),
                                                   static_cast<std::int64_t>(segments.frames),
                                                   static_cast<std::int64_t>(segments.values.columns())});
}

std::vector<float> to_vector(const Tensor& tensor) {
  const Tensor contiguous = tensor.to(at::kCPU, at::kFloat).contiguous();
  return {contiguous.data_ptr<float>(), contiguous.data_ptr<float>() + contiguous.numel()};
}

Matrix to_matrix(const Tensor& tensor) {
  return {static_cast<std::size_t>(tensor.size(0)), static_cast<std::size_t>(tensor.size(1)),
          to_vector(tensor)};
}

void set_thread_count(std::size_t count) {
  // OpenMP stores the count per thread, and setting it clears LibTorch's caches.
  if (at::get_num_threads() != static_cast<int>(count)) at::set_num_threads(static_cast<int>(count));
}

}  // namespace genrekit::neural

const genrekit::neural::Module* genrekit_neural_module_1() {
  static const genrekit::neural::TorchModule module;
  return &module;
}
