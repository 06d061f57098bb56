#pragma once

#include <string_view>

#include "core/file.hpp"

namespace genrekit {

/// Receives progress and diagnostics. Calls may be concurrent and come from any thread.
class ProgressReporter {
 public:
  virtual ~ProgressReporter() = default;

  virtual void report_progress(std::string_view stage, std::size_t done, std::size_t total) = 0;

  /// Reports a non-fatal condition.
  virtual void report_warning(std::string_view message) = 0;

  /// Reports that a corrupt file was read after `repair`.
  virtual void report_repair(const Path& path, std::string_view repair) = 0;

  /// Reports that a file could not be read and was skipped.
  virtual void report_failure(const Path& path, std::string_view cause) = 0;
};

/// Discards all reports, for work that reports its errors in another way.
class NullReporter final : public ProgressReporter {
 public:
  void report_progress(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) override {}
  void report_warning(std::string_view /*message*/) override {}
  void report_repair(const Path& /*path*/, std::string_view /*repair*/) override {}
  void report_failure(const Path& /*path*/, std::string_view /*cause*/) override {}
};

}  // namespace genrekit
