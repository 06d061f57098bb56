#include "storage/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <system_error>

namespace genrekit::storage {
namespace {

std::string read_column(sqlite3_stmt* statement, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {bytes, bytes + sqlite3_column_bytes(statement, column)};
}

void create_private_file(const Path& path) {
  using std::filesystem::perms;
  // Closing a descriptor of an existing database would release this process's SQLite locks, hence O_EXCL.
  if (const int created = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600); created >= 0)
    close(created);
  std::error_code ignored;  // Some file systems have no permissions.
  permissions(path, perms::group_all | perms::others_all, std::filesystem::perm_options::remove, ignored);
}

}  // namespace

Database::Database(const Path& path, DatabaseMode mode) : connection_(nullptr, sqlite3_close) {
  constexpr int busy_timeout_ms = 30'000;
  constexpr int retry_delay_ms = 10;
  constexpr int max_attempts = 200;
  if (mode == DatabaseMode::user_data) create_private_file(path);
  sqlite3* connection = nullptr;
  int code = sqlite3_open(path.c_str(), &connection);
  connection_.reset(connection);
  check_result(code);
  sqlite3_busy_timeout(connection, busy_timeout_ms);
  // Changing the journal mode returns SQLITE_BUSY at once, ignoring the busy timeout.
  const char* configuration = mode == DatabaseMode::cache
                                  ? "PRAGMA journal_mode = WAL"
                                  : "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA";
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    code = sqlite3_exec(connection, configuration, nullptr, nullptr, nullptr);
    if (code != SQLITE_BUSY) break;
    sqlite3_sleep(retry_delay_ms);
  }
  check_result(code);
}

int Database::check_result(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw CorruptDatabaseError("{}", sqlite3_errstr(code));
  // SQLite's message does not report a full disk, but errno does.
  if (const int system_error = sqlite3_system_errno(connection_.get());
      code == SQLITE_IOERR && system_error != 0)
    throw Error("{}", std::generic_category().message(system_error));
  throw Error("{}", sqlite3_errmsg(connection_.get()));
}

Database::Statement Database::prepare_statement(const char* sql) {
  auto& prepared = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!prepared) {
    sqlite3_stmt* compiled = nullptr;
    check_result(sqlite3_prepare_v2(connection_.get(), sql, -1, &compiled, nullptr));
    prepared.reset(compiled);
  }
  return {prepared.get(), sqlite3_reset};
}

std::optional<std::string> Database::execute(const char* sql,
                                             std::initializer_list<std::string_view> parameters) {
  const Statement active = prepare_statement(sql);
  sqlite3_stmt* statement = active.get();
  int parameter_index = 0;
  for (const std::string_view bytes : parameters) {
    check_result(
        sqlite3_bind_blob64(statement, ++parameter_index, bytes.data(), bytes.size(), SQLITE_STATIC));
  }
  if (check_result(sqlite3_step(statement)) != SQLITE_ROW) return {};
  return read_column(statement, 0);
}

void Database::for_each_row(const char* sql,
                            const std::function<void(const std::vector<std::string>&)>& on_row) {
  const Statement statement = prepare_statement(sql);
  std::vector<std::string> row(sqlite3_column_count(statement.get()));
  while (check_result(sqlite3_step(statement.get())) == SQLITE_ROW) {
    for (int column = 0; column < std::ssize(row); ++column)
      row[column] = read_column(statement.get(), column);
    on_row(row);
  }
}

}  // namespace genrekit::storage
