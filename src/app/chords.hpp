#pragma once

#include <functional>

#include "audio/chords/chord.hpp"
#include "core/context.hpp"
#include "core/error.hpp"
#include "core/input.hpp"

namespace genrekit::app {

struct SongChords {
  std::string path;
  Status status = Status::error;
  std::string message{};               ///< Why the status is not ok.
  std::vector<std::string> repairs{};  ///< Errors in the file that the reader recovered from.
  audio::ChordSheet sheet{};
};

}  // namespace genrekit::app

namespace genrekit::app {

/// Expands directories, runs in parallel, and calls `on_result` for each song in input order.
void recognize_song_chords(const InputList& inputs, const Context& context,
                           const std::function<void(const SongChords&)>& on_result);

/// Whether `paths` is exactly one path that is not a directory.
bool is_single_file(const std::vector<Path>& paths);

}  // namespace genrekit::app
