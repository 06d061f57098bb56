#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "core/progress_reporter.hpp"

namespace genrekit::server {

struct TaskReport {
  std::string name{};
  std::size_t number = 0;  ///< Sequence number, starting at 1.
  std::string error{};     ///< Empty if it succeeded.
  std::vector<std::string> notes{};
};

struct TaskStatus {
  std::string task{};  ///< Empty when idle.
  std::string stage{};
  std::size_t done = 0;
  std::size_t total = 0;
  TaskReport last{};  ///< The latest finished task other than a scan.
  TaskReport scan{};  ///< The latest scan.
};

/// A background thread that runs one task at a time, and scans when no task is pending. It is the progress
/// reporter of its own work, which it cancels by throwing ShutdownException from `progress`.
class TaskRunner final : public ProgressReporter {
 public:
  /// A scan runs `list` and then `analyze`. A task interrupts `analyze`, which restarts afterwards.
  struct Scan {
    std::function<void()> list;
    std::function<void()> analyze;
  };

  explicit TaskRunner(Scan scan) : scan_(std::move(scan)) {}
  ~TaskRunner() override;

  /// Schedules a scan. The first call starts the thread.
  void schedule_scan();
  void schedule_analysis();

  /// Returns the task number. Throws ConflictError if another task is running.
  std::size_t start(const std::string& name, std::function<void()> work);

  [[nodiscard]] TaskStatus get_status() const;

  /// Blocks until the thread is idle. Throws ShutdownException.
  void wait_until_idle() const;

  void stop();

  void report_progress(std::string_view stage, std::size_t done, std::size_t total) override;
  void report_warning(std::string_view message) override;
  void report_repair(const Path& /*path*/, std::string_view /*repair*/) override {}
  void report_failure(const Path& path, std::string_view cause) override;

 private:
  enum class Step : std::uint8_t { none, list, task, analyze };

  void run_loop();
  [[nodiscard]] Step get_next_step() const;
  void run_step(Step step, std::unique_lock<std::mutex>& lock);

  Scan scan_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Step step_ = Step::none;
  bool list_pending_ = false;
  bool analysis_pending_ = false;
  bool stopped_ = false;
  std::function<void()> work_;  ///< Set from `start` until the task has ended.
  TaskReport report_;           ///< The report of `work_`.
  TaskStatus activity_;
  std::thread thread_;
};

}  // namespace genrekit::server
