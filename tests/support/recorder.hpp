#pragma once

#include <string>
#include <vector>

#include "core/progress_reporter.hpp"

namespace genrekit::test {

/// Records warnings, repairs and failures. It is not thread-safe.
struct RecordingReporter : ProgressReporter {
  std::vector<std::string> warnings;
  std::vector<Path> failures;

  void report_progress(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) override {}
  void report_warning(std::string_view message) override { warnings.emplace_back(message); }
  void report_repair(const Path& /*path*/, std::string_view repair) override {
    warnings.emplace_back(repair);
  }
  void report_failure(const Path& path, std::string_view /*cause*/) override { failures.push_back(path); }
};

}  // namespace genrekit::test
