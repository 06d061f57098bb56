#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>

#include "core/progress_reporter.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::cli {

enum class Format : std::uint8_t { table, json, csv };

/// Writes results to standard output, and warnings, failures and a terminal progress bar to standard error.
class Console final : public ProgressReporter {
 public:
  explicit Console(Format format);
  ~Console() override;

  [[nodiscard]] Format format() const { return format_; }

  /// Throws Error if the output cannot be written.
  void print(std::string_view text);
  void print(const report::Json& line) { print(std::string_view(line.text() + '\n')); }
  void print(const std::string& text) { print(std::string_view(text)); }

  /// Prints in the format selected by --format.
  void print(const report::Table& table);

  /// Reports the number of failed files, and returns the exit status.
  int finish();

  void report_progress(std::string_view stage, std::size_t done, std::size_t total) override;
  void report_warning(std::string_view message) override;
  void report_repair(const Path& path, std::string_view repair) override;
  void report_failure(const Path& path, std::string_view cause) override;

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  /// Deduplicates messages, because a file is read once for each method.
  bool register_message(const Path& path, std::string_view repair);

  Format format_;
  bool has_terminal_;
  std::mutex mutex_;
  std::atomic<std::size_t> repair_count_ = 0;
  std::atomic<std::size_t> failure_count_ = 0;
  std::set<std::uint64_t> reported_;
  bool is_bar_visible_ = false;
  Clock::time_point stage_start_;
  Clock::time_point last_draw_time_ = Clock::now();
};

}  // namespace genrekit::cli
