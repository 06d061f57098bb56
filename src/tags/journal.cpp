#include "tags/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <charconv>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace genrekit::tags {
namespace {

/// Later versions must still read this format.
constexpr int format_version = 1;

constexpr const char* schema =
    "CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY, time TEXT DEFAULT CURRENT_TIMESTAMP, "
    "author, "
    "sound, rest, path, instance, modified, replaced, genres, before, before_fields, parent, checksum)";

using Row = std::vector<std::string>;

template <class Operation>
auto translate_errors(const Operation& operation) {
  try {
    return operation();
  } catch (const storage::CorruptDatabaseError& error) {
    throw Error(
        "{}: the journal of written tags is corrupt ({}); restore it from a backup, or move it away "
        "and lose the ability to undo them",
        get_journal_path().string(), error.what());
  } catch (const std::runtime_error& error) {
    throw Error("{}: {}", get_journal_path().string(), error.what());
  }
}

template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Returns 0 for a journal that is still being created.
int read_format_version(storage::Database& database) {
  const int version = parse_number<int>(database.execute("PRAGMA user_version").value_or(""));
  if (version > format_version)
    throw Error("has format version {}, expected at most {}; upgrade genrekit to use it", version,
                format_version);
  return version;
}

/// SQLite does not detect a corrupt byte inside a value.
std::string compute_checksum(std::span<const std::string> cells) {
  std::uint64_t hash = 0;
  for (const std::string& cell : cells) hash = hash_bytes(cell, hash);
  return std::to_string(hash);
}

std::string serialize_fields(const Fields& fields) {
  Writer writer;
  for (const auto& [tag_format, field] : fields) {
    writer.write(tag_format);
    writer.write(static_cast<std::uint8_t>(field.has_value()));
    writer.write(field.value_or(""));
  }
  return writer.bytes();
}

Fields deserialize_fields(std::string_view bytes) {
  Fields fields;
  for (Reader reader(bytes); !reader.at_end();) {
    Field& field = fields[reader.read<TagFormat>()];
    const bool has_tag = reader.read<std::uint8_t>() != 0;
    field = reader.read<std::string>();
    if (!has_tag) field.reset();
  }
  return fields;
}

Genres split_genres(const std::string& cell) { return cell.empty() ? Genres() : split(cell, '|'); }

/// `row` contains the id, the columns that `add_entry` writes, and their checksum.
JournalEntry parse_entry(const Row& row) {
  if (compute_checksum(std::span(row).subspan(1, row.size() - 2)) != row.back())
    throw storage::CorruptDatabaseError("entry {} fails its checksum", row.front());
  auto cell = row.begin();
  return {.id = parse_number<std::int64_t>(*cell++),
          .author = static_cast<Author>(parse_number<int>(*cell++)),
          .audio_hash = parse_number<std::uint64_t>(*cell++),
          .non_genre_hash = parse_number<std::uint64_t>(*cell++),
          .file = {.path = *cell++, .file_id = *cell++, .mtime_ns = parse_number<std::int64_t>(*cell++)},
          .replaced_file_id = *cell++,
          .genres = split_genres(*cell++),
          .before = split_genres(*cell++),
          .previous_fields = deserialize_fields(*cell++),
          .parent = parse_number<std::int64_t>(*cell)};
}

int open_lock() {
  const Path directory = get_journal_path().parent_path();
  // The journal lists the user's files, so its directory is private.
  if (create_directories(directory)) permissions(directory, std::filesystem::perms::owner_all);
  const int descriptor = open((directory / "journal.lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  check_system_call(descriptor >= 0, "cannot be written");
  return descriptor;
}

storage::Database open_for_writing(const FileDescriptor& lock) {
  while (flock(lock.get(), LOCK_EX) != 0) check_system_call(errno == EINTR, "cannot be locked");
  storage::Database database(get_journal_path());
  if (read_format_version(database) == 0) {
    database.execute(schema);
    static_assert(format_version == 1);
    database.execute("PRAGMA user_version = 1");
  }
  return database;
}

}  // namespace

Path get_journal_path() {
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  const Path directory = data != nullptr && *data == '/'
                             ? Path(data)
                             : Path(home != nullptr ? home : "/nonexistent") / ".local" / "share";
  return directory / "genrekit" / "journal.sqlite";
}

std::vector<JournalEntry> read_journal() {
  std::vector<JournalEntry> entries;
  if (std::error_code ignored; !exists(get_journal_path(), ignored)) return entries;
  translate_errors([&] {
    storage::Database database(get_journal_path());
    if (read_format_version(database) == 0) return;
    database.for_each_row(
        "SELECT id, author, sound, rest, path, instance, modified, replaced, genres, before, before_fields, "
        "parent, checksum FROM changes ORDER BY id",
        [&](const Row& row) { entries.push_back(parse_entry(row)); });
  });
  return entries;
}

Journal::Journal()
    : lock_(translate_errors(open_lock)),
      database_(translate_errors([&] { return open_for_writing(lock_); })) {}

std::int64_t Journal::add_entry(const JournalEntry& entry) {
  const Row row{std::to_string(static_cast<int>(entry.author)),
                std::to_string(entry.audio_hash),
                std::to_string(entry.non_genre_hash),
                entry.file.path,
                entry.file.file_id,
                std::to_string(entry.file.mtime_ns),
                entry.replaced_file_id,
                join(entry.genres, "|"),
                join(entry.before, "|"),
                serialize_fields(entry.previous_fields),
                std::to_string(entry.parent)};
  const std::scoped_lock lock(mutex_);
  return translate_errors([&] {
    database_.execute(
        "INSERT INTO changes (author, sound, rest, path, instance, modified, replaced, genres, before, "
        "before_fields, parent, checksum) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8], row[9], row[10],
         compute_checksum(row)});
    return parse_number<std::int64_t>(database_.execute("SELECT last_insert_rowid()").value());
  });
}

void Journal::apply_change(const GenreFile& file, const Fields& fields, EditKind kind, JournalEntry entry) {
  std::int64_t id = 0;
  try {
    file.rewrite(fields, entry.genres, kind, [&](const FileIdentity& identity) {
      entry.audio_hash = file.hash_audio();
      entry.non_genre_hash = file.hash_without_genre();
      entry.file = identity;
      entry.replaced_file_id = file.identity().file_id;
      id = add_entry(entry);
    });
  } catch (const Error&) {
    const std::scoped_lock lock(mutex_);
    if (id != 0) database_.execute("DELETE FROM changes WHERE id = CAST(? AS INTEGER)", {std::to_string(id)});
    throw;
  }
}

}  // namespace genrekit::tags
