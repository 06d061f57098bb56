#pragma once

// Writes, confirms and undoes genre tags. Each function returns one result per file, in order, and sends
// failures to the ProgressReporter. Concurrent calls from threads and processes are safe. They throw Error
// only if the model or the journal is unusable.

#include "app/models.hpp"

namespace genrekit::app {

enum class TagMode : std::uint8_t { preview, write };

/// The existing genres that a prediction may replace. Empty genres are always filled.
enum class ReplacePolicy : std::uint8_t { nothing, predicted, all };

/// The levels of "Rock > Punk" that are written.
enum class TagLevels : std::uint8_t { all, first, last };

/// A manually chosen genre is a training label, and replaces any existing genre.
enum class ChosenBy : std::uint8_t { model, user };

enum class TagOutcome : std::uint8_t {
  would_write,
  written,
  restored,
  confirmed,
  unchanged,   ///< No change is needed, or the existing genre is kept.
  unsure,      ///< The model abstained.
  left_alone,  ///< The file cannot be changed safely.
  failed,
};

/// Returns the documented name, such as "left-alone".
std::string_view to_string(TagOutcome outcome);

struct TagResult {
  Path path;
  TagOutcome outcome = TagOutcome::failed;
  std::vector<std::string> before{};
  std::vector<std::string> after{};    ///< The resulting genres, or the planned ones for `would_write`.
  std::optional<float> probability{};  ///< Of the top prediction, if the model was run.
  std::string reason{};                ///< Why the file was not changed.
};

struct TagRequest {
  std::vector<Path> paths;  ///< Files, directories and playlists.
  ModelSelection model;
  TagMode mode = TagMode::preview;
  ReplacePolicy replace = ReplacePolicy::nothing;
  TagLevels levels = TagLevels::all;
};

/// Writes the model's confident predictions. Files that cannot change are not analyzed.
std::vector<TagResult> tag_files(const TagRequest& request, const Context& job);

/// Returns the genres to write for `prediction`, or none unless its status is `ok`.
std::vector<std::string> select_genres_to_write(const model::Prediction& prediction,
                                                TagLevels levels = TagLevels::all);

struct GenreChoice {
  Path path;
  std::vector<std::string> genres;  ///< If manual, no genres clear the tag, and the current ones confirm it.
  ChosenBy chosen_by = ChosenBy::model;
  std::optional<std::vector<std::string>>
      expected_genres{};  ///< If set, a file with other current genres is left alone.
};

/// Writes the genres in `choices`.
std::vector<TagResult> set_genres(const std::vector<GenreChoice>& choices, TagMode mode,
                                  ReplacePolicy replace, const Context& job);

/// Restores the user's last genre in files and directories. Confirmed genres are kept.
std::vector<TagResult> undo_tags(const std::vector<Path>& paths, const Context& job);

/// Marks predicted genres as confirmed, which makes them training labels. No file is modified.
std::vector<TagResult> confirm_tags(const std::vector<Path>& paths, const Context& job);

}  // namespace genrekit::app
