#pragma once

// Two LibTorch builds cannot share a process, and Python users may have loaded PyTorch's. The neural module
// therefore runs in a host process, where each client thread has a channel to a dedicated server thread.

#include <optional>
#include <string>

#include "core/bytes.hpp"
#include "core/neural.hpp"

namespace genrekit::python {

/// The first field of a request. For `release` and later values, an object ID follows.
enum class RequestType : std::uint8_t {
  check_installed,
  resolve_placement,
  trainer,
  network,
  encoder,
  release,
  forward,
  step,
  weights,
  state,
  restore,
  summary,
  encode
};

/// The first field of a response. `tensor` requests encoder weights, and the final response follows later.
enum class ResponseType : std::uint8_t { done, failed, unavailable, tensor };

using ObjectId = std::uint64_t;

template <class... Values>
std::string serialize_values(const Values&... values) {
  Writer writer;
  (writer.write(values), ...);
  return writer.bytes();
}

std::string serialize_config(const neural::EncoderConfig& plan);
neural::EncoderConfig deserialize_config(Reader& reader);

/// One end of a socket pair that carries length-prefixed messages.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// These methods return false or nullopt if the peer has closed its end.
  [[nodiscard]] bool send(std::string_view message) const;
  [[nodiscard]] std::optional<std::string> receive() const;

  /// Passes the descriptor of another channel to the peer.
  [[nodiscard]] bool send_descriptor(int descriptor) const;
  [[nodiscard]] std::optional<int> receive_descriptor() const;

 private:
  int descriptor_;
};

}  // namespace genrekit::python
