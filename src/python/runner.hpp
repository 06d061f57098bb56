#pragma once

#include <nanobind/nanobind.h>

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>

#include "core/context.hpp"

namespace genrekit::python {

namespace nb = nanobind;

/// Runs the jobs of one call on a worker thread without the GIL, so that the calling thread can handle
/// signals.
class Runner final : ProgressReporter {
 public:
  struct Message {
    std::string topic;  ///< "note", "repaired" or "failed".
    std::string text;
  };

  /// `threads` is 0 for all cores. `progress` is None, or a callable that takes (stage, done, total).
  Runner(std::size_t threads, std::uint64_t seed, std::optional<Path> cache_directory, nb::object progress);

  /// Requires the GIL. `work` must not access Python objects. An exception from a signal handler cancels it.
  void run(const std::function<void(const Context&)>& work);

  template <class Work>
  auto run_and_return(const Work& work) {
    std::optional<std::invoke_result_t<Work, const Context&>> result;
    run([&](const Context& job) { result.emplace(work(job)); });
    return std::move(result).value();
  }

  /// Called from `work`: runs `callback` on the calling Python thread with the GIL, and waits for it.
  void call_in_python(std::function<void()> callback);

  [[nodiscard]] const std::vector<Message>& messages() const { return messages_; }

 private:
  struct ProgressUpdate {
    std::string name;
    std::size_t done = 0;
    std::size_t total = 0;
  };

  void report_progress(std::string_view stage, std::size_t done, std::size_t total) override;
  void report_warning(std::string_view message) override;
  void report_repair(const Path& path, std::string_view repair) override;
  void report_failure(const Path& path, std::string_view cause) override;
  void add_message(Message message);

  /// Waits briefly, then handles signals, progress and callbacks. Returns whether the job has finished.
  bool poll_worker();

  std::size_t threads_;
  std::uint64_t seed_;
  std::optional<Path> cache_directory_;
  nb::object progress_callback_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Message> messages_;
  std::optional<ProgressUpdate> pending_progress_;
  std::packaged_task<void()> callback_;
  bool finished_ = false;
  bool cancelled_ = false;
};

/// Joins oneTBB's idle threads. A forked child would otherwise run single-threaded or deadlock on their
/// locks.
void join_idle_threads();

}  // namespace genrekit::python
