#pragma once

// Downloads files from the Hugging Face hub into the cache that `huggingface_hub` uses.

#include <chrono>
#include <string>

#include "core/progress_reporter.hpp"

namespace genrekit::features {

struct HubFile {
  std::string repository;  ///< "owner/name".
  std::string commit;
  std::string name;
  std::string checksum{};  ///< SHA-256 or Git blob SHA-1. If empty, the response's ETag is used.
};

/// Exponential backoff. The defaults are those of `huggingface_hub`.
struct RetryPolicy {
  std::size_t max_retries = 5;  ///< Counts only consecutive attempts that download no new bytes.
  std::chrono::milliseconds initial_delay{1000};
  std::chrono::milliseconds max_delay{8000};
};

/// Returns the file's path in the cache, whether or not it exists.
Path get_hub_cache_path(const HubFile& file);

/// Downloads the file unless it is cached, retrying and resuming after transient errors. The file appears
/// only after its checksum is verified. Throws Error. `reporter` may be null.
void fetch_from_hub(const HubFile& file, ProgressReporter* reporter, const RetryPolicy& policy = {});

}  // namespace genrekit::features
