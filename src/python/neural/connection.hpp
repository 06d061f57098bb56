#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

#include "core/neural_module.hpp"
#include "python/neural/channel.hpp"

namespace genrekit::python {

/// Returns a backend that runs the neural module in the host process.
neural::Backend make_remote_backend();

/// A connection to a running host process, shared by all threads and by forked children.
class HostConnection {
 public:
  /// Starts the host on first use, and restarts it if it has exited. Throws Unavailable.
  static std::shared_ptr<HostConnection> get_instance();

  HostConnection(std::unique_ptr<Channel> control_channel, pid_t host_pid)
      : control_channel_(std::move(control_channel)), host_pid_(host_pid) {}

  /// Returns the response payload. Rethrows the module's exception, or throws Unavailable if the host has
  /// exited.
  std::string send_request(std::string_view request, const neural::WeightSource& weights = {});

  /// Does not block. Safe to call during process exit, after thread-local channels are destroyed.
  void release(ObjectId id);

 private:
  [[nodiscard]] std::unique_ptr<Channel> open_channel();
  [[noreturn]] void throw_host_exited();

  std::unique_ptr<Channel> control_channel_;
  pid_t host_pid_;
  std::atomic<bool> has_exited_ = false;
};

}  // namespace genrekit::python
