#pragma once

// Code shared by writing, undoing and confirming tags.

#include "app/tag.hpp"
#include "tags/history.hpp"

namespace genrekit::app {

/// Expands directories and playlists to their music files.
std::vector<Path> find_files_to_tag(const std::vector<Path>& paths, ProgressReporter& listener);

/// The results of one pass over files. Each step finishes some of the pending files.
class TagRun {
 public:
  /// Reads each file's genres. A repeated file, such as the target of a symbolic link, is finished at once.
  TagRun(const std::vector<Path>& files, const Context& job);

  /// Returns an outcome to finish the file, or `std::nullopt` to keep it pending.
  using Step = std::function<std::optional<TagOutcome>(std::size_t index, TagResult& result)>;

  /// Runs `work` on the pending files in parallel. An exception finishes its file.
  void run_step(std::string_view stage, const Step& work);

  [[nodiscard]] std::vector<std::size_t> get_pending_indices() const;
  [[nodiscard]] const std::vector<TagResult>& results() const { return results_; }

  /// Removes the temporary files of a killed run. The journal lock excludes concurrent runs.
  void remove_temporary_files(const tags::Journal& locked_journal) const;

 private:
  const Context& job_;
  std::vector<TagResult> results_;
  std::vector<Path> canonical_paths_;
  std::vector<std::uint8_t> is_finished_;
};

/// Sets `result.reason` and returns `outcome`.
TagOutcome set_reason(TagResult& result, TagOutcome outcome, std::string reason);

/// Returns an entry that changes nothing and records the author of the file's current genres.
tags::JournalEntry make_authorship_entry(const tags::GenreFile& file, tags::Author author);

}  // namespace genrekit::app
