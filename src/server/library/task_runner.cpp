#include "server/library/task_runner.hpp"

#include <algorithm>

#include "server/library/errors.hpp"

namespace genrekit::server {

TaskRunner::~TaskRunner() {
  stop();
  if (thread_.joinable()) thread_.join();
}

void TaskRunner::schedule_scan() {
  const std::scoped_lock lock(mutex_);
  list_pending_ = analysis_pending_ = true;
  if (!thread_.joinable()) thread_ = std::thread(&TaskRunner::run_loop, this);
  changed_.notify_all();
}

void TaskRunner::schedule_analysis() {
  const std::scoped_lock lock(mutex_);
  analysis_pending_ = true;
  changed_.notify_all();
}

std::size_t TaskRunner::start(const std::string& name, std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  if (work_) throw ConflictError("the task '{}' is running; retry after it finishes", report_.name);
  work_ = std::move(work);
  report_ = {name, report_.number + 1};
  changed_.notify_all();
  return report_.number;
}

TaskStatus TaskRunner::get_status() const {
  const std::scoped_lock lock(mutex_);
  TaskStatus activity = activity_;
  activity.task = work_ ? report_.name : step_ != Step::none || get_next_step() != Step::none ? "scan" : "";
  return activity;
}

void TaskRunner::wait_until_idle() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopped_ || (step_ == Step::none && get_next_step() == Step::none); });
  if (stopped_) throw ShutdownException();
}

void TaskRunner::stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

TaskRunner::Step TaskRunner::get_next_step() const {
  return list_pending_ ? Step::list : work_ ? Step::task : analysis_pending_ ? Step::analyze : Step::none;
}

void TaskRunner::run_loop() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopped_ || get_next_step() != Step::none; });
    if (stopped_) return;
    run_step(step_ = get_next_step(), lock);
    step_ = Step::none;
    activity_.stage.clear();
    activity_.done = activity_.total = 0;
    changed_.notify_all();
  }
}

void TaskRunner::run_step(Step step, std::unique_lock<std::mutex>& lock) {
  if (step == Step::list) {
    list_pending_ = false;
    activity_.scan = {"scan", activity_.scan.number + 1};
  }
  if (step == Step::analyze) analysis_pending_ = false;
  const std::function<void()> work = step == Step::list   ? scan_.list
                                     : step == Step::task ? work_
                                                          : scan_.analyze;
  lock.unlock();
  std::string error;
  try {
    work();
  } catch (const ShutdownException&) {
    schedule_analysis();
  } catch (const std::exception& exception) {
    error = exception.what();
  }
  lock.lock();
  if (!error.empty()) (step == Step::task ? report_ : activity_.scan).error = error;
  if (step == Step::task) {
    activity_.last = report_;
    work_ = nullptr;
  }
}

void TaskRunner::report_progress(std::string_view stage, std::size_t done, std::size_t total) {
  const std::scoped_lock lock(mutex_);
  if (stopped_ || (step_ == Step::analyze && (work_ || list_pending_))) throw ShutdownException();
  activity_.stage = stage;
  activity_.done = done;
  activity_.total = total;
}

void TaskRunner::report_warning(std::string_view message) {
  constexpr std::size_t max_warning_count = 100;
  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& notes = (step_ == Step::task ? report_ : activity_.scan).notes;
  if (notes.size() < max_warning_count && std::ranges::find(notes, message) == notes.end())
    notes.emplace_back(message);
}

void TaskRunner::report_failure(const Path& path, std::string_view cause) {
  report_warning(std::format("{}: {}", path.string(), cause));
}

}  // namespace genrekit::server
