#include "storage/file_cache.hpp"

#include "storage/cache.hpp"
#include "storage/file_version.hpp"

namespace genrekit::storage {

FileCache::FileCache(const Input& input, Cache* cache)
    : path_(input.name()),
      cache_(cache),
      version_(cache != nullptr && input.is_file() ? get_file_version(path_) : "") {}

std::optional<std::string> FileCache::find(const std::string& key) const {
  return is_enabled() ? cache_->find(key) : std::nullopt;
}

void FileCache::store(const std::string& key, std::string value) const {
  if (is_enabled() && get_file_version(path_) == version_) cache_->store(key, std::move(value));
}

std::string FileCache::get_or_compute(const std::string& key, const std::function<std::string()>& compute,
                                      const std::string& validator) const {
  if (const auto entry = find(key); entry && entry->starts_with(validator))
    return entry->substr(validator.size());
  std::string value = compute();
  store(key, validator + value);
  return value;
}

std::string get_or_compute(std::string_view key_prefix, const Path& path, Cache* cache,
                           const std::function<std::string()>& compute) {
  const FileCache file(path, cache);
  if (!file.is_enabled()) return compute();
  return file.get_or_compute(std::format("{} {}", key_prefix, absolute(path).native()), compute,
                             file.version() + '\n');
}

}  // namespace genrekit::storage
