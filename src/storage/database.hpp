#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace genrekit::storage {

/// The file is corrupt or is not a SQLite database.
class CorruptDatabaseError : public Error {
 public:
  using Error::Error;
};

enum class DatabaseMode : std::uint8_t {
  /// Mode 600 with a rollback journal, so that one file holds every commit, also on a network file system.
  /// A file in write-ahead log mode is converted, including its pending log.
  user_data,
  cache,  ///< A write-ahead log, which is faster and lets readers run during a write.
};

/// A connection to a SQLite file that several processes may share. It is not thread-safe.
class Database {
 public:
  explicit Database(const Path& path, DatabaseMode mode = DatabaseMode::user_data);

  /// Executes one statement and returns the first column of its first row, if any. `sql` must be a string
  /// literal, because its address is the key of the prepared statement.
  std::optional<std::string> execute(const char* sql,
                                     std::initializer_list<std::string_view> parameters = {});

  /// Executes a query and calls `on_row` with the columns of each row.
  void for_each_row(const char* sql, const std::function<void(const std::vector<std::string>&)>& on_row);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  /// Returns the cached prepared statement. Destroying the result resets it.
  Statement prepare_statement(const char* sql);
  int check_result(int code) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, Statement> statements_;
};

}  // namespace genrekit::storage
