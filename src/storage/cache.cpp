#include "storage/cache.hpp"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/hash.hpp"

namespace genrekit::storage {
namespace {

/// Larger values, such as whole spectrograms, would fill the disk.
constexpr std::size_t max_value_bytes = std::size_t{2} << 20U;

/// SQLite does not detect a changed byte inside a value, so each value ends with a checksum.
std::string compute_checksum(std::string_view key, std::string_view value) {
  const std::uint64_t sum = hash_bytes(value, hash_bytes(key));
  return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

std::uint64_t query_integer(Database& database, const char* sql) {
  return std::stoull(database.execute(sql).value());
}

std::uint64_t query_file_bytes(Database& database) {
  return query_integer(database, "PRAGMA page_count") * query_integer(database, "PRAGMA page_size");
}

std::uint64_t query_used_bytes(Database& database) {
  return query_file_bytes(database) -
         query_integer(database, "PRAGMA freelist_count") * query_integer(database, "PRAGMA page_size");
}

/// Evicts the least recently used 5% of the entries at a time, so that eviction is rare. SQLite reuses their
/// pages.
void evict_entries(Database& database, std::uint64_t limit_bytes) {
  while (query_used_bytes(database) > limit_bytes && database.execute("SELECT 1 FROM entries")) {
    database.execute("BEGIN IMMEDIATE");
    database.execute(
        "DELETE FROM entries WHERE rowid IN (SELECT entries.rowid FROM entries LEFT JOIN uses ON entry = "
        "entries.rowid "
        "ORDER BY time, entries.rowid LIMIT (SELECT count(*) / 20 + 1 FROM entries))");
    database.execute("DELETE FROM uses WHERE entry NOT IN (SELECT rowid FROM entries)");
    database.execute("COMMIT");
  }
  // Shrinks the file, which is needed after the limit was lowered.
  if (query_file_bytes(database) > std::max(limit_bytes, query_used_bytes(database)) * 3 / 2)
    database.execute("VACUUM");
}

}  // namespace

Path get_default_cache_directory() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') {
    return Path(cache) / "genrekit";
  }
  const char* home = std::getenv("HOME");
  return Path(home != nullptr ? home : "/nonexistent") / ".cache" / "genrekit";
}

std::uint64_t get_default_cache_limit(ProgressReporter& reporter) {
  std::uint32_t megabytes = 4096;
  if (const char* text = std::getenv("GENREKIT_CACHE_MB"); text != nullptr && *text != '\0') {
    std::uint32_t parsed = 0;
    if (*std::from_chars(text, text + std::strlen(text), parsed).ptr == '\0' && parsed > 0) {
      megabytes = parsed;
    } else {
      reporter.report_warning(
          std::format("GENREKIT_CACHE_MB must be a positive integer, not '{}'; using {}", text, megabytes));
    }
  }
  return std::uint64_t{megabytes} << 20U;
}

Cache::Cache(const Path& directory, ProgressReporter& reporter, std::uint64_t limit_bytes)
    : path_(directory / "features.sqlite"), reporter_(reporter), limit_bytes_(limit_bytes) {}

// NOLINTNEXTLINE(bugprone-exception-escape): the format strings are checked at compile time.
Cache::~Cache() { flush(); }

void Cache::open_database() {
  // The cache lists the user's files, so its directory is private.
  if (create_directories(path_.parent_path()))
    permissions(path_.parent_path(), std::filesystem::perms::owner_all);
  database_.emplace(path_, DatabaseMode::cache);
  database_->execute("PRAGMA synchronous = NORMAL");
  database_->execute("CREATE TABLE IF NOT EXISTS entries (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL)");
  // Access times have their own table, so that updating one does not rewrite the value.
  if (access_ == Access::write)
    database_->execute("CREATE TABLE IF NOT EXISTS uses (entry INTEGER PRIMARY KEY, time INTEGER NOT NULL)");
}

void Cache::use_database(Access required_access, const std::function<void(Database&)>& operation) {
  while (access_ >= required_access) {
    try {
      if (!database_) open_database();
      return operation(*database_);
    } catch (const std::runtime_error& error) {
      const bool is_corrupt = dynamic_cast<const CorruptDatabaseError*>(&error) != nullptr;
      const char* remedy = "starting a new cache";
      if (is_corrupt && !std::exchange(rebuilt_, true)) {
        database_.reset();
        std::error_code remove_error;
        for (const char* suffix : {"", "-wal", "-shm"})
          std::filesystem::remove(path_.string() + suffix, remove_error);
      } else if (!is_corrupt && database_ && access_ == Access::write) {
        access_ = Access::read;
        remedy = "continuing without adding to the cache";
        database_.reset();  // Rolls back the transaction.
      } else {
        database_.reset();
        access_ = Access::none;
        remedy = "continuing without the cache";
      }
      reporter_.report_warning(std::format("{}: {}; {}", path_.string(), error.what(), remedy));
    }
  }
}

std::optional<std::string> Cache::find(const std::string& key) {
  std::optional<std::string> value;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto pending = pending_.find(key); pending != pending_.end()) {
      value = pending->second;
    } else {
      use_database(Access::read, [&](Database& database) {
        value = database.execute("SELECT value FROM entries WHERE key = ?", {key});
      });
      if (value) accessed_keys_.push_back(key);
      flush_if_due();
    }
  }
  if (!value || value->size() < sizeof(std::uint64_t)) return {};
  const std::string stored_sum = value->substr(value->size() - sizeof(std::uint64_t));
  value->resize(value->size() - stored_sum.size());
  if (stored_sum != compute_checksum(key, *value)) return {};
  return value;
}

void Cache::store(const std::string& key, std::string value) {
  if (value.size() > max_value_bytes) return;
  value += compute_checksum(key, value);
  const std::scoped_lock lock(mutex_);
  pending_[key] = std::move(value);
  flush_if_due();
}

void Cache::flush_if_due() {
  if (Clock::now() - last_flush_ > std::chrono::milliseconds(500)) flush();
}

void Cache::flush() {
  if (pending_.empty() && accessed_keys_.empty()) return;
  use_database(Access::write, [&](Database& database) {
    const std::string now = std::to_string(
        std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
            .count());
    database.execute("BEGIN IMMEDIATE");
    for (const auto& [key, value] : pending_) {
      database.execute(
          "INSERT INTO entries VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
          {key, value});
      accessed_keys_.push_back(key);
    }
    for (const std::string& key : accessed_keys_)
      database.execute("REPLACE INTO uses SELECT rowid, CAST(? AS INTEGER) FROM entries WHERE key = ?",
                       {now, key});
    database.execute("COMMIT");
    evict_entries(database, limit_bytes_);
  });
  pending_.clear();
  accessed_keys_.clear();
  last_flush_ = Clock::now();
}

}  // namespace genrekit::storage
