#pragma once

#include <functional>
#include <optional>

#include "core/input.hpp"

namespace genrekit::storage {

class Cache;

/// The cache as seen by code that computes values from one input. Data in memory and missing files are not
/// cached, nor is a value from a file that changed while it was read, such as a download in progress.
class FileCache {
 public:
  /// `cache` may be null.
  FileCache(const Input& input, Cache* cache);

  [[nodiscard]] bool is_enabled() const { return !version_.empty(); }

  /// The file's size and timestamps at construction. Empty if caching is disabled.
  [[nodiscard]] const std::string& version() const { return version_; }

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, std::string value) const;

  /// The entry is stored with the prefix `validator`, and is recomputed if it has another prefix.
  std::string get_or_compute(const std::string& key, const std::function<std::string()>& compute,
                             const std::string& validator = {}) const;

 private:
  Path path_;
  Cache* cache_;
  std::string version_;
};

/// Returns the result of `compute`, which is cached by path while the file is unchanged. `key_prefix` names
/// the computation and its version. `cache` may be null.
std::string get_or_compute(std::string_view key_prefix, const Path& path, Cache* cache,
                           const std::function<std::string()>& compute);

}  // namespace genrekit::storage
