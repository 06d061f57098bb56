#pragma once

// The interface of the neural module. It passes only arrays and depends only on the standard library, so that
// the module builds with LibTorch alone. The module throws std::runtime_error.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace genrekit::neural {

enum class Device : std::uint8_t { automatic, cpu, cuda };

/// The data type of matrix products and convolutions. `automatic` is bfloat16 if the hardware supports it.
enum class Precision : std::uint8_t { automatic, float32, bfloat16 };

struct Placement {
  Device device = Device::automatic;
  Precision precision = Precision::automatic;
};

/// Concatenated audio segments of equal length, with shape (segments * frames, bands).
struct Segments {
  Matrix values;
  std::size_t frames = 0;  ///< Frames per segment.

  [[nodiscard]] std::size_t count() const { return values.rows() / frames; }
};

/// Model files store these enumerator values.
enum class Architecture : std::uint8_t { lenet5, alexnet, vgg, resnet50, lstm_cnn };

struct NetworkConfig {
  Architecture architecture = Architecture::lenet5;
  std::size_t frames = 0;
  std::size_t bands = 0;
  std::size_t classes = 0;
};

/// Thread-safe unless it is a Trainer. Each call runs on the calling thread only.
class Network {
 public:
  virtual ~Network() = default;

  /// Returns logits with shape (segments, classes).
  [[nodiscard]] virtual Matrix forward(const Segments& segments) const = 0;
};

/// Categorical cross-entropy, or binary cross-entropy per class.
enum class Loss : std::uint8_t { categorical_cross_entropy, binary_cross_entropy };

struct TrainerSettings {
  Loss loss = Loss::categorical_cross_entropy;
  float weight_decay = 0;  ///< Decoupled, as in AdamW.
  std::uint64_t seed = 0;
  std::size_t threads = 1;
};

/// A network that is being trained with Adam.
class Trainer : public Network {
 public:
  /// Runs one optimizer step and returns the mean loss before it. `targets` has shape (segments, classes).
  virtual float train_step(const Segments& batch, const Matrix& targets, float learning_rate) = 0;

  /// Returns the flattened weights that `Module::load_network` accepts.
  [[nodiscard]] virtual std::vector<float> get_weights() const = 0;

  /// Returns the weights and Adam's moment estimates, which `restore` accepts with the step count.
  [[nodiscard]] virtual std::vector<float> get_state() const = 0;
  virtual void restore_state(std::span<const float> state, std::size_t steps) = 0;

  /// Returns a table of the layers with their output shapes and parameter counts.
  [[nodiscard]] virtual std::vector<std::string> format_summary() const = 0;
};

/// The dimensions of a pretrained transformer.
struct EncoderConfig {
  std::string architecture;  ///< The `model_type` of its configuration.
  std::size_t bands = 0;
  std::size_t width = 0;
  std::size_t inner_width = 0;  ///< The hidden size of the feed-forward blocks.
  std::size_t heads = 0;
  std::size_t positions = 0;
  std::size_t layers = 0;  ///< Later layers are neither loaded nor run.
};

/// Returns the values of the tensor `name`, which must have the shape `shape`.
using WeightSource =
    std::function<std::vector<float>(const std::string& name, const std::vector<std::int64_t>& shape)>;

/// Statistics of each layer's output over all positions of all segments, with shape (layers, width).
struct Encoding {
  Matrix means;
  Matrix deviations;
};

/// Thread-safe. Each call runs on the calling thread only.
class Encoder {
 public:
  virtual ~Encoder() = default;
  [[nodiscard]] virtual Encoding encode(const Segments& segments) const = 0;
};

class Module {
 public:
  virtual ~Module() = default;

  /// Resolves `automatic` values. Throws if the requested device is unavailable.
  [[nodiscard]] virtual Placement resolve_placement(Placement requested) const = 0;

  [[nodiscard]] virtual std::unique_ptr<Trainer> create_trainer(const NetworkConfig& config,
                                                                const TrainerSettings& settings,
                                                                Placement placement) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Network> load_network(const NetworkConfig& config,
                                                              std::span<const float> weights,
                                                              Placement placement) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Encoder> load_encoder(const EncoderConfig& config,
                                                              const WeightSource& weights,
                                                              Placement placement) const = 0;
};

}  // namespace genrekit::neural

/// The module's only exported function. Increment the number in its name whenever this interface's ABI
/// changes.
extern "C" [[gnu::visibility("default")]] const genrekit::neural::Module* genrekit_neural_module_1();
