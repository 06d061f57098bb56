#include "app/tag.hpp"

#include <algorithm>

#include "app/tag_run.hpp"
#include "core/genre_names.hpp"
#include "tags/reader.hpp"

namespace genrekit::app {
namespace {

using tags::Author;
using tags::GenreFile;
using tags::Genres;
using tags::History;
using tags::Journal;
using tags::JournalEntry;

/// The requested change to one file.
struct PlannedEdit {
  Genres genres;
  ChosenBy chosen_by = ChosenBy::model;
  std::optional<Genres> expected_genres{};
  bool replaces_prediction = false;  ///< The current genre is an unconfirmed prediction.
  std::string file_version{};        ///< The version that passed the checks.
};

bool has_predicted_genre(const TagResult& result, const History& history, const Context& job) {
  return history.contains_genres(result.before) &&
         history.find_origin(result.path, result.before, job.cache).written_by_model;
}

/// Finishes the files that no prediction could change, so that they are not analyzed.
void filter_editable(TagRun& run, std::vector<PlannedEdit>& edits, ReplacePolicy replace,
                     const Context& job) {
  const History history(tags::read_journal());
  run.run_step("Checking", [&](std::size_t i, TagResult& result) -> std::optional<TagOutcome> {
    const auto is_kept = [&] {
      if (result.before.empty() || edits[i].chosen_by == ChosenBy::user || replace == ReplacePolicy::all)
        return false;
      return replace == ReplacePolicy::nothing || !has_predicted_genre(result, history, job);
    };
    if (is_kept()) return set_reason(result, TagOutcome::unchanged, "has a genre");
    const GenreFile file(result.path);
    result.before = result.after = file.genres();
    if (is_kept()) return set_reason(result, TagOutcome::unchanged, "has a genre");
    if (file.has_hidden_genre()) {
      constexpr const char* reason = "has a genre in a field that cannot be edited";
      const bool is_replacing = edits[i].chosen_by == ChosenBy::user || replace == ReplacePolicy::all;
      return set_reason(result, is_replacing ? TagOutcome::left_alone : TagOutcome::unchanged, reason);
    }
    if (edits[i].expected_genres && *edits[i].expected_genres != file.genres())
      throw tags::UnsafeEditError("has a genre tag that was modified after the preview");
    // Confirming does not modify the file, so it needs no checks.
    if (edits[i].chosen_by == ChosenBy::model || !file.has_genres(edits[i].genres)) {
      file.check_writable(history.find_unmodified(file.identity()) != nullptr);
      file.check_contents(job.cache);
    }
    edits[i].file_version = file.version();
    edits[i].replaces_prediction = has_predicted_genre(result, history, job);
    return std::nullopt;
  });
}

/// "Rock" is implied by the current genre "Rock > Punk", and "Rock > Punk" by "Punk".
bool is_implied_by(const Genres& current, const Genres& predicted) {
  return std::ranges::all_of(predicted, [&](const std::string& genre) {
    return std::ranges::any_of(current, [&](const std::string& existing) {
      std::vector<std::string> levels = split_levels(existing);
      levels.resize(std::min(levels.size(), split_levels(genre).size()));
      return tags::are_same_genres({join_levels(levels)}, {genre}) ||
             tags::are_same_genres({existing}, {get_last_level(genre)});
    });
  });
}

/// Returns whether `predicted`, such as "Rock", is the model's parent of a current genre such as "Metal".
bool is_parent_of(const Genres& current, const model::Prediction& prediction, const Genres& predicted) {
  const auto& ranked = prediction.subgenres.empty() ? prediction.genres : prediction.subgenres;
  return !current.empty() && std::ranges::any_of(ranked, [&](const model::RankedGenre& genre) {
    return tags::are_same_genres({get_top_level(genre.label)}, predicted) &&
           is_implied_by(current, {genre.label});
  });
}

void skip_redundant_edits(TagRun& run, const std::vector<PlannedEdit>& edits) {
  run.run_step("Checking", [&](std::size_t i, TagResult& result) -> std::optional<TagOutcome> {
    const PlannedEdit& edit = edits[i];
    const bool is_new = edit.replaces_prediction && !edit.genres.empty()
                            ? !tags::are_same_genres(result.before, edit.genres)
                            : !is_implied_by(result.before, edit.genres);
    if (edit.chosen_by == ChosenBy::user || is_new) return std::nullopt;
    return set_reason(result, TagOutcome::unchanged,
                      edit.genres.empty() ? "was given no genre" : "has this genre already");
  });
}

JournalEntry make_entry(const GenreFile& file, const PlannedEdit& edit, const History& history,
                        const Context& job) {
  JournalEntry entry;
  entry.author = edit.chosen_by == ChosenBy::user ? Author::manual : Author::model;
  entry.genres = edit.genres;
  entry.before = file.genres();
  entry.previous_fields = file.fields();
  const tags::Origin origin = history.find_origin(file.identity().path, file.genres(), job.cache);
  const JournalEntry* last = tags::resolve_entry(origin, file);
  if (last == nullptr || !tags::are_same_genres(last->genres, file.genres())) {
    if (origin.written_by_model)
      entry.parent = (*std::ranges::find(origin.candidates, Author::model, &JournalEntry::author))->id;
  } else if (last->author == Author::model) {
    // Undo skips earlier predictions and restores the user's last genre.
    entry.before = last->before;
    entry.previous_fields = last->previous_fields;
    entry.parent = last->parent;
  } else {
    entry.parent = last->id;
  }
  return entry;
}

/// A user's copy of a recording may already have the genre that was just written to another copy. An entry
/// for it keeps the two distinguishable after both are moved.
void record_duplicates(const TagRun& run, Journal& journal, const Context& job) {
  const History history(tags::read_journal());
  for (const TagResult& result : run.results()) {
    if (result.outcome != TagOutcome::unchanged || !history.contains_genres(result.before)) continue;
    try {
      const tags::Origin origin = history.find_origin(result.path, result.before, job.cache);
      if (origin.entry == nullptr && !origin.written_by_model && origin.has_duplicate)
        journal.add_entry(make_authorship_entry(tags::GenreFile(result.path), Author::user));
    } catch (const Error&) {
      continue;  // The file can still be distinguished by its mtime.
    }
  }
}

void preview_edits(TagRun& run, const std::vector<PlannedEdit>& edits) {
  run.run_step("Checking", [&](std::size_t i, TagResult& result) {
    const GenreFile file(result.path);
    if (file.has_genres(edits[i].genres)) {
      if (edits[i].replaces_prediction) return TagOutcome::would_write;  // Writing confirms it.
      return set_reason(result, TagOutcome::unchanged, "has this genre already");
    }
    std::ignore = file.make_fields(edits[i].genres);
    result.after = edits[i].genres;
    return TagOutcome::would_write;
  });
}

void write_edits(TagRun& run, const std::vector<PlannedEdit>& edits, const Context& job) {
  Journal journal;
  run.remove_temporary_files(journal);
  if (run.get_pending_indices().empty()) return;
  const History history(tags::read_journal());
  run.run_step("Writing", [&](std::size_t i, TagResult& result) {
    const GenreFile file(result.path);
    tags::check_unmodified(file.version() == edits[i].file_version);
    if (file.has_genres(edits[i].genres)) {
      if (!has_predicted_genre(result, history, job))
        return set_reason(result, TagOutcome::unchanged, "has this genre already");
      journal.add_entry(make_authorship_entry(file, Author::confirmed));
      return TagOutcome::confirmed;
    }
    journal.apply_change(file, file.make_fields(edits[i].genres), tags::EditKind::change,
                         make_entry(file, edits[i], history, job));
    result.after = edits[i].genres;
    return TagOutcome::written;
  });
  record_duplicates(run, journal, job);
}

std::vector<TagResult> apply_edits(TagRun& run, const std::vector<PlannedEdit>& edits, TagMode mode,
                                   const Context& job) {
  skip_redundant_edits(run, edits);
  if (mode == TagMode::write) {
    write_edits(run, edits, job);
  } else {
    preview_edits(run, edits);
  }
  return run.results();
}

/// The fields that a result needs. Full predictions for a library would use too much memory.
struct PredictionSummary {
  Status status = Status::error;
  std::string message;
  std::optional<float> probability;
};

}  // namespace

std::vector<std::string> select_genres_to_write(const model::Prediction& prediction, TagLevels levels) {
  Genres genres;
  if (prediction.status != Status::ok) return genres;
  for (const model::RankedGenre& genre : prediction.genres) {
    if (!genres.empty() && !genre.chosen) break;
    genres.push_back(levels == TagLevels::all     ? genre.label
                     : levels == TagLevels::first ? get_top_level(genre.label)
                                                  : get_last_level(genre.label));
  }
  return tags::parse_tag_genres(genres);
}

std::vector<TagResult> tag_files(const TagRequest& request, const Context& job) {
  const model::ModelSelector models = open_models(request.model);
  TagRun run(find_files_to_tag(request.paths, job.reporter), job);
  std::vector<PlannedEdit> edits(run.results().size());
  filter_editable(run, edits, request.replace, job);

  const std::vector<std::size_t> pending = run.get_pending_indices();
  std::vector<Path> files;
  files.reserve(pending.size());
  for (const std::size_t i : pending) files.push_back(run.results()[i].path);
  std::vector<PredictionSummary> summaries(edits.size());
  auto next = pending.begin();
  model::predict_files(files, models, job, [&](const model::Prediction& prediction) {
    PredictionSummary& summary = summaries[*next] = {prediction.status, prediction.message, {}};
    const Genres& current = run.results()[*next].before;
    PlannedEdit& edit = edits[*next++];
    edit.genres = select_genres_to_write(prediction, request.levels);
    if (!edit.replaces_prediction && is_parent_of(current, prediction, edit.genres)) edit.genres = current;
    if (prediction.genres.empty()) return;
    summary.probability = prediction.genres.front().probability;
    if (summary.message.empty())
      summary.message = "the most probable genre is " + prediction.genres.front().label;
  });
  run.run_step("Checking", [&](std::size_t i, TagResult& result) -> std::optional<TagOutcome> {
    result.probability = summaries[i].probability;
    if (summaries[i].status == Status::ok) return std::nullopt;
    return set_reason(result, summaries[i].status == Status::error ? TagOutcome::failed : TagOutcome::unsure,
                      summaries[i].message);
  });
  return apply_edits(run, edits, request.mode, job);
}

std::vector<TagResult> set_genres(const std::vector<GenreChoice>& choices, TagMode mode,
                                  ReplacePolicy replace, const Context& job) {
  std::vector<Path> files;
  std::vector<PlannedEdit> edits;
  for (const GenreChoice& choice : choices) {
    files.push_back(choice.path);
    edits.push_back({.genres = tags::parse_tag_genres(choice.genres),
                     .chosen_by = choice.chosen_by,
                     .expected_genres = choice.expected_genres});
  }
  TagRun run(files, job);
  filter_editable(run, edits, replace, job);
  return apply_edits(run, edits, mode, job);
}

}  // namespace genrekit::app
