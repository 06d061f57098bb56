#include "server/library/correction_store.hpp"

#include "core/text.hpp"
#include "tags/journal.hpp"

namespace genrekit::server {
namespace {

constexpr std::string_view file_key_prefix = "file ";

storage::Database open_database(const Path& file) {
  try {
    // Corrections and models contain song paths, so they are private, including those that 0.2 created.
    create_directories(file.parent_path());
    permissions(file.parent_path(), std::filesystem::perms::owner_all);
    storage::Database database(file);
    database.execute(
        "CREATE TABLE IF NOT EXISTS notes (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID");
    return database;
  } catch (const std::runtime_error& error) {
    throw Error("{}: cannot open the corrections database: {}", file.string(), error.what());
  }
}

std::string make_content_key(const LibrarySong& song) {
  return std::format("genres {} {:016x}", features::name(*song.modality), song.content_hash);
}

std::string make_file_key(const Path& library, const std::string& name) {
  return std::format("{}{}/{}", file_key_prefix, library.native(), name);
}

std::string make_tag_key(const LibrarySong& song, const std::vector<std::string>& genres) {
  return std::format("tag {} {}", make_content_key(song), normalize_name(join(genres, "|")));
}

std::string make_model_key(const Path& library, features::Modality kind) {
  return std::format("model {} {}", features::name(kind), library.native());
}

}  // namespace

CorrectionStore::CorrectionStore(Path library)
    : library_(std::move(library)), file_(tags::get_journal_path().replace_filename("library.sqlite")) {
  if (std::error_code ignored; exists(file_, ignored)) database_ = open_database(file_);
}

std::optional<std::string> CorrectionStore::find_value(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (!database_) return {};
  return database_->execute("SELECT value FROM notes WHERE key = ?", {key});
}

void CorrectionStore::store_entries(const std::vector<std::pair<std::string, std::string>>& entries) {
  const std::scoped_lock lock(mutex_);
  if (!database_) database_ = open_database(file_);
  try {
    database_->execute("BEGIN IMMEDIATE");
    for (const auto& [key, value] : entries) {
      if (value.empty()) database_->execute("DELETE FROM notes WHERE key = ?", {key});
      if (!value.empty()) database_->execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", {key, value});
    }
    database_->execute("COMMIT");
  } catch (const Error& error) {
    database_ = open_database(file_);  // Closing the old connection rolls back any open transaction.
    throw Error("{}: cannot be written: {}", file_.string(), error.what());
  }
}

std::vector<std::string> CorrectionStore::find_correction(const LibrarySong& song) {
  const std::optional<std::string> genres = find_value(make_content_key(song));
  return genres ? split(*genres, '|') : std::vector<std::string>();
}

bool CorrectionStore::has_correction_at(const std::string& name) {
  return find_value(make_file_key(library_, name)).has_value();
}

bool CorrectionStore::has_missing_file() {
  const std::scoped_lock lock(mutex_);
  if (!database_) return false;
  bool is_missing = false;
  database_->for_each_row("SELECT key FROM notes", [&](const std::vector<std::string>& row) {
    std::error_code ignored;
    is_missing = is_missing || (row[0].starts_with(file_key_prefix) &&
                                !exists(Path(row[0].substr(file_key_prefix.size())), ignored));
  });
  return is_missing;
}

bool CorrectionStore::had_tag_when_corrected(const LibrarySong& song,
                                             const std::vector<std::string>& genres) {
  return find_value(make_tag_key(song, genres)).has_value();
}

void CorrectionStore::store_corrections(const std::vector<SharedSong>& songs,
                                        const std::vector<std::string>& genres) {
  std::vector<std::pair<std::string, std::string>> entries;
  for (const SharedSong& song : songs) {
    entries.emplace_back(make_content_key(*song), join(genres, "|"));
    entries.emplace_back(make_file_key(library_, song->name), genres.empty() ? "" : make_content_key(*song));
    if (!song->tags.genres.empty()) entries.emplace_back(make_tag_key(*song, song->tags.genres), "seen");
  }
  store_entries(entries);
}

Path CorrectionStore::find_last_model(features::Modality kind) {
  return find_value(make_model_key(library_, kind)).value_or("");
}

void CorrectionStore::store_last_model(features::Modality kind, const Path& file) {
  store_entries({{make_model_key(library_, kind), file}});
}

Path CorrectionStore::make_unused_model_path(features::Modality kind) const {
  constexpr std::size_t max_stem_bytes = 200;
  const Path directory = file_.parent_path() / "models";
  create_directories(directory);
  const std::string stem = normalize_whitespace(library_.filename().native().substr(0, max_stem_bytes));
  for (std::size_t number = 1;; ++number) {
    Path file = directory / std::format("{}-{}-{}.model", stem, normalize_name(features::name(kind)), number);
    if (!exists(symlink_status(file))) return file;
  }
}

}  // namespace genrekit::server
