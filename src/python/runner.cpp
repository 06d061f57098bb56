#include "python/runner.hpp"

#include <nanobind/stl/string.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include <thread>
#include <utility>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "storage/cache.hpp"

namespace genrekit::python {
namespace {

/// Keeps oneTBB's threads alive between jobs, and lets a fork join them. Guarded by the GIL.
tbb::task_scheduler_handle scheduler;

}  // namespace

Runner::Runner(std::size_t threads, std::uint64_t seed, std::optional<Path> cache_directory,
               nb::object progress)
    : threads_(threads),
      seed_(seed),
      cache_directory_(std::move(cache_directory)),
      progress_callback_(std::move(progress)) {}

void Runner::run(const std::function<void(const Context&)>& work) {
  if (!scheduler) scheduler = tbb::task_scheduler_handle(tbb::attach());
  tbb::task_group_context context(tbb::task_group_context::isolated);
  std::packaged_task<void()> job([&] {
    std::optional<storage::Cache> cache;
    if (cache_directory_) cache.emplace(*cache_directory_, static_cast<ProgressReporter&>(*this));
    run_with_threads(threads_, [&] {
      tbb::task_group(context).run_and_wait([&] { work({*this, cache ? &*cache : nullptr, seed_}); });
    });
  });
  finished_ = cancelled_ = false;
  std::thread worker([&] {
    job();
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    changed_.notify_all();
  });
  const auto join = [&] {
    const nb::gil_scoped_release released;
    worker.join();
  };
  try {
    while (!poll_worker()) continue;
  } catch (const std::exception&) {
    context.cancel_group_execution();
    {
      const std::scoped_lock lock(mutex_);
      cancelled_ = true;
      callback_ = {};
    }
    join();
    throw;
  }
  join();
  job.get_future().get();
}

bool Runner::poll_worker() {
  constexpr std::chrono::milliseconds poll_interval(50);
  std::packaged_task<void()> callback;
  std::optional<ProgressUpdate> stage;
  bool finished = false;
  {
    const nb::gil_scoped_release released;
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, poll_interval, [&] { return finished_ || callback_.valid(); });
    callback = std::exchange(callback_, {});
    stage = std::exchange(pending_progress_, {});
    finished = finished_;
  }
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (stage && !progress_callback_.is_none())
    progress_callback_(to_valid_utf8(stage->name), stage->done, stage->total);
  if (callback.valid()) callback();
  return finished;
}

void Runner::call_in_python(std::function<void()> callback) {
  std::future<void> result;
  {
    const std::scoped_lock lock(mutex_);
    if (cancelled_) throw Cancelled();
    callback_ = std::packaged_task<void()>(std::move(callback));
    result = callback_.get_future();
    changed_.notify_all();
  }
  result.get();
}

void Runner::report_progress(std::string_view stage, std::size_t done, std::size_t total) {
  throw_if_cancelled();
  const std::scoped_lock lock(mutex_);
  // Threads may report out of order.
  if (pending_progress_ && pending_progress_->name == stage && done > 0 && done < pending_progress_->done)
    return;
  pending_progress_ = {std::string(stage), done, total};
}

void Runner::add_message(Message message) {
  const std::scoped_lock lock(mutex_);
  messages_.push_back(std::move(message));
}

void Runner::report_warning(std::string_view message) { add_message({"note", std::string(message)}); }

void Runner::report_repair(const Path& path, std::string_view repair) {
  add_message({"repaired", std::format("{}: {}", path.string(), repair)});
}

void Runner::report_failure(const Path& path, std::string_view cause) {
  add_message({"failed", std::format("{}: {}", path.string(), cause)});
}

void join_idle_threads() {
  if (scheduler)
    tbb::finalize(scheduler, std::nothrow);  // Does nothing while another thread's job is running.
}

}  // namespace genrekit::python
