// A neural backend that forwards each call to the host process.

#include <unistd.h>

#include "core/neural_module.hpp"
#include "python/neural/connection.hpp"

namespace genrekit::python {
namespace {

using neural::Encoder, neural::EncoderConfig, neural::Encoding, neural::Module, neural::Network,
    neural::NetworkConfig;
using neural::Placement, neural::Segments, neural::Trainer, neural::TrainerSettings, neural::WeightSource;

/// A handle to an object in the host process, which is released in the destructor.
class RemoteObject {
 public:
  explicit RemoteObject(const std::string& request, const WeightSource& weights = {})
      : id_(Reader(connection_->send_request(request, weights)).read<ObjectId>()) {}
  RemoteObject(const RemoteObject&) = delete;
  RemoteObject& operator=(const RemoteObject&) = delete;

  ~RemoteObject() {
    try {
      if (getpid() == owner_pid_) connection_->release(id_);
    } catch (const std::runtime_error&) {
      return;  // The object was destroyed with the host process.
    }
  }

  template <class... Values>
  std::string call_method(RequestType request, const Values&... values) const {
    return connection_->send_request(serialize_values(request, id_, values...));
  }

  template <class Result, class... Values>
  Result call_and_read(RequestType request, const Values&... values) const {
    return Reader(call_method(request, values...)).template read<Result>();
  }

 private:
  std::shared_ptr<HostConnection> connection_ = HostConnection::get_instance();
  pid_t owner_pid_ = getpid();
  ObjectId id_;
};

/// The host rejects every call except `forward` unless the network was created as a trainer.
class RemoteNetwork final : public Trainer {
 public:
  explicit RemoteNetwork(const std::string& request) : remote_(request) {}

  [[nodiscard]] Matrix forward(const Segments& segments) const override {
    return remote_.call_and_read<Matrix>(RequestType::forward, segments.values, segments.frames);
  }
  float train_step(const Segments& batch, const Matrix& targets, float learning_rate) override {
    return remote_.call_and_read<float>(RequestType::step, batch.values, batch.frames, targets,
                                        learning_rate);
  }
  [[nodiscard]] std::vector<float> get_weights() const override {
    return remote_.call_and_read<std::vector<float>>(RequestType::weights);
  }
  [[nodiscard]] std::vector<float> get_state() const override {
    return remote_.call_and_read<std::vector<float>>(RequestType::state);
  }
  void restore_state(std::span<const float> state, std::size_t steps) override {
    remote_.call_method(RequestType::restore, std::vector(state.begin(), state.end()), steps);
  }
  [[nodiscard]] std::vector<std::string> format_summary() const override {
    return remote_.call_and_read<std::vector<std::string>>(RequestType::summary);
  }

 private:
  RemoteObject remote_;
};

class RemoteEncoder final : public Encoder {
 public:
  RemoteEncoder(const std::string& request, const WeightSource& weights) : remote_(request, weights) {}

  [[nodiscard]] Encoding encode(const Segments& segments) const override {
    const std::string response = remote_.call_method(RequestType::encode, segments.values, segments.frames);
    Reader reader(response);
    return {reader.read<Matrix>(), reader.read<Matrix>()};
  }

 private:
  RemoteObject remote_;
};

class RemoteModule final : public Module {
 public:
  [[nodiscard]] Placement resolve_placement(Placement requested) const override {
    return Reader(HostConnection::get_instance()->send_request(
                      serialize_values(RequestType::resolve_placement, requested)))
        .read<Placement>();
  }
  [[nodiscard]] std::unique_ptr<Trainer> create_trainer(const NetworkConfig& config,
                                                        const TrainerSettings& settings,
                                                        Placement placement) const override {
    return std::make_unique<RemoteNetwork>(
        serialize_values(RequestType::trainer, placement, config, settings));
  }
  [[nodiscard]] std::unique_ptr<Network> load_network(const NetworkConfig& config,
                                                      std::span<const float> weights,
                                                      Placement placement) const override {
    return std::make_unique<RemoteNetwork>(serialize_values(RequestType::network, placement, config,
                                                            std::vector(weights.begin(), weights.end())));
  }
  [[nodiscard]] std::unique_ptr<Encoder> load_encoder(const EncoderConfig& config,
                                                      const WeightSource& weights,
                                                      Placement placement) const override {
    return std::make_unique<RemoteEncoder>(
        serialize_values(RequestType::encoder, placement) + serialize_config(config), weights);
  }
};

void check_host_has_module() {
  [[maybe_unused]] static const auto response =
      HostConnection::get_instance()->send_request(serialize_values(RequestType::check_installed));
}

const Module& get_remote_module() {
  static const RemoteModule remote;
  return remote;
}

}  // namespace

neural::Backend make_remote_backend() {
  return {.check_installed = check_host_has_module, .get_module = get_remote_module};
}

}  // namespace genrekit::python
