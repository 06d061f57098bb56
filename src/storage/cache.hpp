#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "core/progress_reporter.hpp"
#include "storage/database.hpp"

namespace genrekit::storage {

/// Returns $XDG_CACHE_HOME/genrekit, or ~/.cache/genrekit.
Path get_default_cache_directory();

/// Returns $GENREKIT_CACHE_MB, or 4 GB, in bytes.
std::uint64_t get_default_cache_limit(ProgressReporter& reporter);

/// A persistent key-value cache that threads and processes share. It never fails a command: a corrupt
/// database is recreated, an unwritable one is still read, and an unreadable one is bypassed. Above
/// `limit_bytes`, the least recently used entries are evicted.
class Cache {
 public:
  Cache(const Path& directory, ProgressReporter& reporter)
      : Cache(directory, reporter, get_default_cache_limit(reporter)) {}
  Cache(const Path& directory, ProgressReporter& reporter, std::uint64_t limit_bytes);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  std::optional<std::string> find(const std::string& key);

  /// Values are written in batches, so a killed process loses those of the last 500 ms.
  void store(const std::string& key, std::string value);

 private:
  using Clock = std::chrono::steady_clock;

  enum class Access : std::uint8_t { none, read, write };

  void use_database(Access required_access, const std::function<void(Database&)>& operation);
  void open_database();
  void flush_if_due();
  void flush();

  Path path_;
  ProgressReporter& reporter_;
  std::uint64_t limit_bytes_;
  std::mutex mutex_;
  std::optional<Database> database_;
  Access access_ = Access::write;
  bool rebuilt_ = false;
  std::unordered_map<std::string, std::string> pending_;
  std::vector<std::string> accessed_keys_;  ///< The keys found since the last flush.
  Clock::time_point last_flush_ = Clock::now();
};

}  // namespace genrekit::storage
