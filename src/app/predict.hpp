#pragma once

#include "app/models.hpp"
#include "model/timeline.hpp"

namespace genrekit::app {

struct PredictRequest {
  std::vector<Path> paths;  ///< Files and directories.
  ModelSelection model;
  bool with_playlists = false;
  Path aliases{};  ///< The alias file for reading the tags that the playlists are checked against, or empty.
  bool with_timeline = false;
};

struct NamedPlaylist {
  std::string title;  ///< Any text.
  std::vector<Path> songs;
};

struct PredictedPlaylists {
  std::vector<Path> songs;  ///< Every song that has a prediction, in input order.
  std::vector<NamedPlaylist> playlists;
};

/// Calls `on_result` for each file in input order. The sections are empty without `with_timeline` and for an
/// unreadable file; the result is empty without `with_playlists`.
PredictedPlaylists predict(
    const PredictRequest& request, const Context& context,
    const std::function<void(const model::Prediction&, const std::vector<model::Section>&)>& on_result);

}  // namespace genrekit::app
