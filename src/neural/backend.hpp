#pragma once

// Declarations shared by the files that use LibTorch. They include one header per operator, which compiles
// several times faster than <torch/torch.h>.

#include <ATen/core/Tensor.h>

#include "core/neural.hpp"

namespace genrekit::neural {

using at::Tensor;

/// Returns the device and data type of a resolved placement.
at::TensorOptions make_tensor_options(Placement placement);

/// Returns a read-only float tensor that shares the memory of `values`.
Tensor view_as_tensor(std::span<const float> values, at::IntArrayRef shape);

/// Returns a tensor with shape (segments, frames, bands).
Tensor view_as_tensor(const Segments& segments);

std::vector<float> to_vector(const Tensor& tensor);
Matrix to_matrix(const Tensor& tensor);

/// Sets the number of threads that LibTorch uses for the calling thread's operations.
void set_thread_count(std::size_t count);

/// Runs `work`, and rethrows LibTorch's exceptions as one-line errors without the stack trace.
template <class Work>
auto translate_torch_errors(Work work) {
  try {
    return work();
  } catch (const c10::Error& error) {
    throw std::runtime_error("LibTorch failed: " + error.msg().substr(0, error.msg().find('\n')));
  }
}

std::unique_ptr<Encoder> make_whisper_encoder(const EncoderConfig& plan, const WeightSource& weights,
                                              at::TensorOptions options);

std::unique_ptr<Trainer> make_adam_trainer(const NetworkConfig& plan, const TrainerSettings& settings,
                                           at::TensorOptions options);
std::unique_ptr<Network> make_trained_network(const NetworkConfig& plan, std::span<const float> weights,
                                              at::TensorOptions options);

}  // namespace genrekit::neural
