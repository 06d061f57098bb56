#include "app/tag_run.hpp"

#include <algorithm>
#include <array>

#include "core/parallel.hpp"
#include "dataset/sources/playlists.hpp"
#include "storage/directories.hpp"
#include "tags/reader.hpp"

namespace genrekit::app {

std::string_view to_string(TagOutcome outcome) {
  constexpr std::array names{"would-write", "written", "restored",   "confirmed",
                             "unchanged",   "unsure",  "left-alone", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::vector<Path> find_files_to_tag(const std::vector<Path>& paths, ProgressReporter& listener) {
  std::vector<Path> expanded;
  for (const Path& path : paths) {
    std::error_code ignored;
    const bool is_list = dataset::is_playlist(path) && !is_directory(path, ignored);
    std::ranges::move(is_list ? dataset::load_playlist(path).files : std::vector{path},
                      std::back_inserter(expanded));
  }
  return storage::find_music_files(expanded, listener);
}

TagRun::TagRun(const std::vector<Path>& files, const Context& job)
    : job_(job), canonical_paths_(files.size()), is_finished_(files.size()) {
  for (const Path& file : files) results_.push_back({file});
  run_step("Reading tags", [&](std::size_t i, TagResult& result) {
    result.before = result.after = tags::read_tags(result.path, job.cache).genres;
    canonical_paths_[i] = canonical(result.path);
    return std::nullopt;
  });
  std::unordered_map<std::string, std::size_t> first_index_by_path;
  for (const std::size_t i : get_pending_indices()) {
    const std::size_t first = first_index_by_path.emplace(canonical_paths_[i], i).first->second;
    if (first == i) continue;
    results_[i].outcome =
        set_reason(results_[i], TagOutcome::unchanged, "is the same file as " + files[first].string());
    is_finished_[i] = 1;
  }
}

void TagRun::run_step(std::string_view stage, const Step& work) {
  const std::vector<std::size_t> pending = get_pending_indices();
  ProgressCounter progress(job_, stage, pending.size());
  parallel_for(pending.size(), [&](std::size_t position) {
    TagResult& result = results_[pending[position]];
    std::optional<TagOutcome> outcome;
    try {
      outcome = work(pending[position], result);
    } catch (const tags::UnsafeEditError& error) {
      outcome = set_reason(result, TagOutcome::left_alone, error.what());
    } catch (const std::runtime_error& error) {
      outcome = set_reason(result, TagOutcome::failed, error.what());
    }
    if (outcome) result.outcome = *outcome;
    is_finished_[pending[position]] = static_cast<std::uint8_t>(outcome.has_value());
    progress.advance();
  });
  for (const std::size_t i : pending) {
    if (is_finished_[i] != 0 && results_[i].outcome == TagOutcome::failed)
      job_.reporter.report_failure(results_[i].path, results_[i].reason);
  }
}

std::vector<std::size_t> TagRun::get_pending_indices() const {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < is_finished_.size(); ++i) {
    if (is_finished_[i] == 0) pending.push_back(i);
  }
  return pending;
}

void TagRun::remove_temporary_files(const tags::Journal& /*held*/) const {
  std::set<std::string> directories;
  for (const Path& path : canonical_paths_) directories.insert(path.parent_path());
  for (const std::string& directory : directories) tags::remove_temporary_files(directory);
}

TagOutcome set_reason(TagResult& result, TagOutcome outcome, std::string reason) {
  result.reason = std::move(reason);
  return outcome;
}

tags::JournalEntry make_authorship_entry(const tags::GenreFile& file, tags::Author author) {
  return {.author = author,
          .audio_hash = file.hash_audio(),
          .non_genre_hash = file.hash_without_genre(),
          .file = file.identity(),
          .replaced_file_id = "",
          .genres = file.genres(),
          .before = file.genres(),
          .previous_fields = file.fields()};
}

}  // namespace genrekit::app
