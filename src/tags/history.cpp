#include "tags/history.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "storage/file_cache.hpp"
#include "tags/reader.hpp"

namespace genrekit::tags {
namespace {

using Entries = std::vector<const JournalEntry*>;

template <class Predicate>
Entries filter_entries(Entries entries, const Predicate& predicate) {
  std::erase_if(entries, [&](const JournalEntry* entry) { return !predicate(*entry); });
  return entries;
}

Entries filter_by_author(const Entries& entries, Author author) {
  return filter_entries(entries, [&](const JournalEntry& entry) { return entry.author == author; });
}

/// A file older than an entry cannot be a copy of its result. Some file systems round timestamps down.
bool is_older(const FileIdentity& file, const JournalEntry& entry) {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t hundredth = second / 100;
  const std::int64_t tolerance_ns = file.mtime_ns % second == 0 ? 2 * second : hundredth;
  return file.mtime_ns < entry.file.mtime_ns - tolerance_ns;
}

/// Keeps the entries with the longest common path suffix, which survives moving a whole library.
Entries filter_by_path_suffix(const Entries& entries, const Path& path) {
  const auto count_common_components = [&](const JournalEntry& entry) {
    const std::string& other = entry.file.path.native();
    const std::string& actual = path.native();
    return std::count(actual.rbegin(),
                      std::mismatch(actual.rbegin(), actual.rend(), other.rbegin(), other.rend()).first, '/');
  };
  std::ptrdiff_t best = 0;
  for (const JournalEntry* entry : entries) best = std::max(best, count_common_components(*entry));
  return filter_entries(entries,
                        [&](const JournalEntry& entry) { return count_common_components(entry) == best; });
}

Origin make_exact_origin(const JournalEntry* entry, const Genres& genres) {
  return {.entry = entry,
          .written_by_model = entry->author == Author::model && are_same_genres(entry->genres, genres)};
}

/// Returns whether the file has exactly the bytes that `entry` wrote, which another tagger is unlikely to
/// reproduce. With only an ID3v1 tag any tagger would, so the result is false.
bool is_result_of(const Path& path, const JournalEntry& entry) {
  const GenreFile file(path);
  return entry.author == Author::model && !file.has_only_id3v1() &&
         file.fields() == file.make_fields(entry.genres) && file.hash_without_genre() == entry.non_genre_hash;
}

Origin find_origin_among(Entries entries, const FileIdentity& file, const Genres& genres) {
  const Entries renamed =
      filter_entries(entries, [&](const JournalEntry& entry) { return entry.file.file_id == file.file_id; });
  if (!renamed.empty() && are_same_genres(renamed.front()->genres, genres))
    return make_exact_origin(renamed.front(), genres);

  entries = filter_entries(entries,
                           [&](const JournalEntry& entry) { return entry.replaced_file_id != file.file_id; });
  const Entries matching = filter_entries(
      entries, [&](const JournalEntry& entry) { return are_same_genres(entry.genres, genres); });
  const Entries moved = filter_entries(
      matching, [&](const JournalEntry& entry) { return entry.file.mtime_ns == file.mtime_ns; });
  if (!moved.empty() && std::ranges::all_of(moved, [&](const JournalEntry* entry) {
        return entry->file.path == moved.front()->file.path;
      }))
    return make_exact_origin(moved.front(), genres);

  // This comes after the mtime test, because a backup copied over a file has that file's inode.
  const auto has_same_path = [&](const JournalEntry& entry) { return entry.file.path == file.path; };
  if (const Entries same_file = renamed.empty() ? filter_entries(entries, has_same_path) : renamed;
      !same_file.empty()) {
    const Entries undone = filter_entries(matching, has_same_path);
    const bool is_backup = same_file.front()->author == Author::user && !undone.empty() &&
                           is_result_of(file.path, *undone.front());
    return make_exact_origin(is_backup ? undone.front() : same_file.front(), genres);
  }

  Entries candidates =
      filter_entries(matching, [&](const JournalEntry& entry) { return !is_older(file, entry); });
  const Entries nearest = filter_by_path_suffix(candidates, file.path);
  const bool is_predicted = !filter_by_author(nearest, Author::model).empty() &&
                            filter_by_author(nearest, Author::confirmed).empty() &&
                            filter_by_author(nearest, Author::manual).empty();
  return {.candidates = std::move(candidates),
          .written_by_model = is_predicted,
          .has_duplicate = !matching.empty()};
}

/// Returns GenreFile::hash_audio through the cache, or nothing for a file that cannot be tagged.
std::optional<std::uint64_t> get_audio_hash(const Path& path, storage::Cache* cache) {
  const std::string digits = storage::get_or_compute("sound 1", path, cache, [&]() -> std::string {
    try {
      return std::to_string(GenreFile(path).hash_audio());
    } catch (const UnsafeEditError&) {
      return "";
    }
  });
  return digits.empty() ? std::nullopt : std::optional<std::uint64_t>(std::stoull(digits));
}

}  // namespace

History::History(std::vector<JournalEntry> entries) : entries_(std::move(entries)) {
  std::set<std::string> genres;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    indices_by_audio_hash_[entries_[i].audio_hash].push_back(i);
    last_index_by_file_id_.emplace(entries_[i].file.file_id, i);
    genres.insert(entries_[i].genres.begin(), entries_[i].genres.end());
  }
  for (const std::string& genre : genres) genre_keys_.insert(normalize_name(genre));
}

bool History::contains_genres(const Genres& genres) const {
  return !genres.empty() && genre_keys_.contains(normalize_name(genres.front()));
}

Origin History::find_origin(const Path& path, const Genres& genres, storage::Cache* cache) const {
  if (entries_.empty()) return {};
  const FileIdentity file = get_file_identity(path);
  if (const JournalEntry* last = find_unmodified(file)) return make_exact_origin(last, genres);

  const std::optional<std::uint64_t> audio_hash = get_audio_hash(path, cache);
  const auto known = audio_hash ? indices_by_audio_hash_.find(*audio_hash) : indices_by_audio_hash_.end();
  if (known == indices_by_audio_hash_.end()) return {};
  Entries entries;
  for (const std::size_t index : known->second) entries.push_back(&entries_[index]);
  return find_origin_among(std::move(entries), file, genres);
}

const JournalEntry* History::find_unmodified(const FileIdentity& file) const {
  const auto last = last_index_by_file_id_.find(file.file_id);
  if (last == last_index_by_file_id_.end() || entries_[last->second].file.mtime_ns != file.mtime_ns)
    return nullptr;
  return &entries_[last->second];
}

const JournalEntry* History::find_entry(std::int64_t id) const {
  const auto found = std::ranges::lower_bound(entries_, id, {}, &JournalEntry::id);
  return found != entries_.end() && found->id == id ? &*found : nullptr;
}

const JournalEntry* resolve_entry(const Origin& origin, const GenreFile& file,
                                  const std::set<Path>& claimed) {
  if (origin.entry != nullptr) return origin.entry;
  Entries candidates = filter_entries(origin.candidates, [&](const JournalEntry& entry) {
    return entry.non_genre_hash == file.hash_without_genre();
  });
  if (candidates.empty()) {
    // Other tags differ. The file may have been moved and edited, unless the entry's file still exists.
    candidates = filter_entries(origin.candidates, [&](const JournalEntry& entry) {
      std::error_code ignored;
      return !exists(entry.file.path, ignored) && !claimed.contains(entry.file.path);
    });
  }
  candidates = filter_by_path_suffix(candidates, file.identity().path);
  if (const Entries confirmed = filter_by_author(candidates, Author::confirmed); !confirmed.empty())
    return confirmed.front();
  const bool is_unambiguous = std::ranges::all_of(
      candidates, [&](const JournalEntry* entry) { return entry->before == candidates.front()->before; });
  return is_unambiguous && !candidates.empty() ? candidates.front() : nullptr;
}

}  // namespace genrekit::tags
