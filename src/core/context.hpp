#pragma once

#include <atomic>
#include <cstdint>

#include "core/progress_reporter.hpp"

namespace genrekit {

namespace storage {
class Cache;
}

/// The services and the random seed with which a command runs.
struct Context {
  ProgressReporter& reporter;
  storage::Cache* cache = nullptr;  ///< Null disables caching.
  std::uint64_t seed = 0;
};

/// Counts and reports the completed items of a stage. It is thread-safe.
class ProgressCounter {
 public:
  ProgressCounter(const Context& context, std::string_view stage, std::size_t total)
      : reporter_(context.reporter), stage_(stage), total_(total) {
    reporter_.report_progress(stage_, 0, total_);
  }

  void advance() { reporter_.report_progress(stage_, ++completed_, total_); }

 private:
  ProgressReporter& reporter_;
  std::string stage_;
  std::size_t total_;
  std::atomic<std::size_t> completed_ = 0;
};

}  // namespace genrekit
