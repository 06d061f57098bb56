// Writes a library's corrections and predictions to its files, and undoes them.

#include <algorithm>

#include "core/parallel.hpp"
#include "server/library/errors.hpp"
#include "server/library/library.hpp"

namespace genrekit::server {
namespace {

/// Returns the change that the song's genre tag needs, if any.
std::optional<SongTagResult> plan_tag_edit(const SharedSong& song, TagScope scope) {
  if (song->modality != features::Modality::audio) return {};
  SongTagResult edit{song, app::ChosenBy::user, {}};
  edit.result.after = song->correction;
  if (!song->correction.empty()) {
    const bool is_written =
        !song->tag_written_by_model && tags::are_same_genres(song->correction, song->tags.genres);
    return is_written ? std::nullopt : std::optional(edit);
  }
  if (scope == TagScope::corrections || !song->source_genres.empty() || song->tag_written_by_model ||
      !song->prediction)
    return {};
  edit.chosen_by = app::ChosenBy::model;
  edit.result.after = app::select_genres_to_write(*song->prediction);
  return edit.result.after.empty() ? std::nullopt : std::optional(edit);
}

/// A correction replaces the genre that the file had at that time, but not one that the user has set since.
void keep_later_genre(SongTagResult& edit, CorrectionStore& notebook) {
  app::TagResult& result = edit.result;
  if (edit.chosen_by != app::ChosenBy::user || result.outcome != app::TagOutcome::would_write ||
      result.before.empty())
    return;
  if (edit.song->tag_written_by_model || notebook.had_tag_when_corrected(*edit.song, result.before)) return;
  result.outcome = app::TagOutcome::left_alone;
  result.after = result.before;
  result.reason = "was given this genre after your correction; to replace it, scan and label it again";
}

}  // namespace

std::shared_ptr<const TagReport> Library::get_tag_report() const {
  const std::scoped_lock lock(mutex_);
  return tag_report_;
}

std::size_t Library::start_tagging(const std::string& name,
                                   const std::function<std::vector<SongTagResult>()>& work) {
  return tasks_.start(name, [this, name, work] {
    auto report = std::make_shared<TagReport>(TagReport{name, tasks_.get_status().last.number + 1});
    service_.workers().run([&] {
      report->songs = work();
      for (SongTagResult& song : report->songs) song.result.path = Path();
      {
        const std::scoped_lock lock(mutex_);
        tag_report_ = report;
      }
      if (name != "preview") read_labels();
    });
  });
}

std::vector<SongTagResult> Library::set_genres(std::vector<SongTagResult> tag_edits, app::TagMode mode) {
  std::vector<app::GenreChoice> choices(tag_edits.size());
  ProgressCounter progress(make_context(), "Checking", tag_edits.size());
  parallel_for(tag_edits.size(), [&](std::size_t i) {
    const LibrarySong& song = *tag_edits[i].song;
    try {
      Path path = directory_.resolve_path(song.name);
      if (mode == app::TagMode::write &&
          genrekit::features::identify_input(path, make_context()).content_hash != song.content_hash)
        throw Error("has different audio than at the last scan; scan again");
      choices[i] = {std::move(path), tag_edits[i].result.after, tag_edits[i].chosen_by};
      if (mode == app::TagMode::write) choices[i].expected_genres = tag_edits[i].result.before;
    } catch (const Error& error) {
      tag_edits[i].result = {{},          app::TagOutcome::left_alone, song.tags.genres, song.tags.genres, {},
                             error.what()};
    }
    progress.advance();
  });
  learn::Indices requested = learn::make_index_range(tag_edits.size());
  std::erase_if(requested, [&](std::size_t i) { return choices[i].path.empty(); });
  std::erase_if(choices, [](const app::GenreChoice& choice) { return choice.path.empty(); });
  std::vector<app::TagResult> results =
      app::set_genres(choices, mode, app::ReplacePolicy::nothing, make_context());
  for (std::size_t i = 0; i < requested.size(); ++i) tag_edits[requested[i]].result = std::move(results[i]);
  return tag_edits;
}

std::size_t Library::preview_tags(TagScope scope) {
  return start_tagging("preview", [this, scope] {
    find_moved_corrections();
    const std::size_t edits = edit_count_;
    std::vector<SongTagResult> tag_edits;
    for (const SharedSong& song : songs_.get_all()) {
      if (auto edit = plan_tag_edit(song, scope)) tag_edits.push_back(std::move(*edit));
    }
    tag_edits = set_genres(std::move(tag_edits), app::TagMode::preview);
    for (SongTagResult& edit : tag_edits) keep_later_genre(edit, corrections_);
    previewed_edit_count_ = edits;
    return tag_edits;
  });
}

std::size_t Library::write_tags(std::size_t plan) {
  const std::shared_ptr<const TagReport> preview = get_tag_report();
  if (preview->task != "preview" || preview->number != plan || previewed_edit_count_ != edit_count_)
    throw ConflictError("the plan is stale: a newer preview exists or labels changed; preview again");
  return start_tagging("write", [this, preview] {
    std::vector<SongTagResult> tag_edits = preview->songs;
    std::erase_if(tag_edits, [](const SongTagResult& edit) {
      return edit.result.outcome != app::TagOutcome::would_write;
    });
    return set_genres(std::move(tag_edits), app::TagMode::write);
  });
}

std::size_t Library::undo_tags() {
  return start_tagging("undo", [this] {
    if (!std::ranges::equal(directory_.list_relative_paths(tasks_), songs_.get_all(), {}, {},
                            &LibrarySong::name)) {
      list_files();
      tasks_.schedule_analysis();
    }
    std::map<std::string, SharedSong> song_at;
    std::vector<Path> paths;
    for (const SharedSong& song : songs_.get_all()) {
      const Path path = directory_.root() / song->name;
      if (song->modality != features::Modality::midi && directory_.get_relative_path(path))
        song_at.emplace(paths.emplace_back(path), song);
    }
    std::vector<SongTagResult> results;
    for (app::TagResult& result :
         paths.empty() ? std::vector<app::TagResult>() : app::undo_tags(paths, make_context())) {
      if (result.outcome != app::TagOutcome::unchanged)
        results.push_back({song_at.at(result.path), {}, std::move(result)});
    }
    return results;
  });
}

}  // namespace genrekit::server
