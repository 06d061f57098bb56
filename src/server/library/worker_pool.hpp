#pragma once

#include <functional>

#include "server/library/quota.hpp"

namespace genrekit::server {

/// Shares the constructing thread's thread limit, as set by `run_with_threads`, among any number of callers.
class WorkerPool {
 public:
  WorkerPool();

  [[nodiscard]] std::size_t thread_count() const { return thread_count_; }

  /// Waits for a free slot. `work` may use core/parallel.hpp, but must not call `run`. Throws
  /// ShutdownException after `stop`.
  void run(const std::function<void()>& work);

  void stop() { slots_.close(); }

 private:
  std::size_t thread_count_;
  Quota slots_;
  std::function<void(const std::function<void()>&)> execute_;
};

}  // namespace genrekit::server
