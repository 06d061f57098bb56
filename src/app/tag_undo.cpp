#include <algorithm>

#include "app/tag_run.hpp"

namespace genrekit::app {
namespace {

using tags::Author;
using tags::GenreFile;
using tags::History;
using tags::Journal;
using tags::JournalEntry;

constexpr const char* not_written_reason = "has no genre that genrekit wrote";

History load_history(ProgressReporter& listener) {
  std::vector<JournalEntry> entries = tags::read_journal();
  if (entries.empty()) {
    listener.report_warning(
        std::format("{}: the journal is empty; if the tags were written elsewhere, put that journal here",
                    tags::get_journal_path().string()));
  }
  return tags::History(std::move(entries));
}

bool is_undoable(const JournalEntry* entry) {
  return entry->author == Author::model || entry->author == Author::manual;
}

/// Returns the state that the parent entry describes, so that a second undo continues from it.
JournalEntry make_undo_entry(const JournalEntry& undone, const History& history) {
  const JournalEntry* parent = history.find_entry(undone.parent);
  if (parent != nullptr && parent->author != Author::model) return *parent;
  JournalEntry entry = undone;
  entry.author = parent != nullptr ? Author::model : Author::user;
  entry.genres = undone.before;
  return entry;
}

TagOutcome undo_file(TagResult& result, const tags::Origin& origin, const std::set<Path>& claimed,
                     const History& history, Journal& journal, storage::Cache* cache) {
  const GenreFile file(result.path);
  tags::check_unmodified(file.genres() == result.before);
  const JournalEntry* entry = tags::resolve_entry(origin, file, claimed);
  if (entry == nullptr)
    throw tags::UnsafeEditError(
        "matches several tagged copies of its recording, so its previous genre is ambiguous");
  if (entry->author == Author::confirmed && file.has_genres(entry->genres))
    return set_reason(result, TagOutcome::unchanged, "its genre has been confirmed");
  if (!is_undoable(entry) || file.genres() == entry->before)
    return set_reason(result, TagOutcome::unchanged, not_written_reason);
  if (!file.has_genres(entry->genres))
    throw tags::UnsafeEditError("its genre tag was modified after genrekit wrote it");
  file.check_writable(history.find_unmodified(file.identity()) != nullptr);
  const bool is_restore = file.hash_without_genre() == entry->non_genre_hash;
  if (!is_restore) file.check_contents(cache);
  JournalEntry next = make_undo_entry(*entry, history);
  next.genres = entry->before;
  journal.apply_change(file, file.make_fields(entry->before, entry->previous_fields),
                       is_restore ? tags::EditKind::restore : tags::EditKind::change, next);
  result.after = entry->before;
  return TagOutcome::restored;
}

}  // namespace

std::vector<TagResult> undo_tags(const std::vector<Path>& paths, const Context& job) {
  Journal journal;
  const History history = load_history(job.reporter);
  TagRun run(find_files_to_tag(paths, job.reporter), job);
  run.remove_temporary_files(journal);
  std::vector<tags::Origin> origins(run.results().size());
  run.run_step("Checking", [&](std::size_t i, TagResult& result) -> std::optional<TagOutcome> {
    origins[i] = history.find_origin(result.path, result.before, job.cache);
    if (origins[i].entry != nullptr || std::ranges::any_of(origins[i].candidates, is_undoable))
      return std::nullopt;
    return set_reason(result, TagOutcome::unchanged, not_written_reason);
  });
  std::set<Path> claimed;
  for (const tags::Origin& origin : origins) {
    if (origin.entry != nullptr) claimed.insert(origin.entry->file.path);
  }
  run.run_step("Restoring", [&](std::size_t i, TagResult& result) {
    return undo_file(result, origins[i], claimed, history, journal, job.cache);
  });
  return run.results();
}

std::vector<TagResult> confirm_tags(const std::vector<Path>& paths, const Context& job) {
  Journal journal;
  const History history = load_history(job.reporter);
  TagRun run(find_files_to_tag(paths, job.reporter), job);
  run.run_step("Confirming", [&](std::size_t /*index*/, TagResult& result) {
    if (!history.contains_genres(result.before) ||
        !history.find_origin(result.path, result.before, job.cache).written_by_model)
      return set_reason(result, TagOutcome::unchanged, "has no genre to confirm");
    journal.add_entry(make_authorship_entry(tags::GenreFile(result.path), Author::confirmed));
    return TagOutcome::confirmed;
  });
  return run.results();
}

}  // namespace genrekit::app
