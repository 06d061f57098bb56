#pragma once

#include "core/context.hpp"
#include "dataset/input_songs.hpp"
#include "midi/rhythm/network.hpp"
#include "midi/score.hpp"

namespace genrekit::app {

struct RhythmRequest {
  dataset::SongPaths inputs;
  std::string genre;             ///< Empty for all the songs.
  double threshold = 0;          ///< Edges with a smaller fraction of all transitions are removed.
  bool with_drum_track = false;  ///< Also generate a drum track in the style of the songs.
  std::size_t bar_count = 16;
  double tempo_bpm = 0;  ///< 0 for the median tempo of the songs.
};

struct RhythmResult {
  std::string title;  ///< The genre, or the name of the first input.
  midi::RhythmNetwork network;
  std::size_t skipped_count = 0;  ///< Files that were read, but have no drum rhythm.
  std::vector<Path> paths{};      ///< Every listed song, of any genre.
  std::optional<midi::Score> drum_track{};
};

/// Throws Error if no song has a drum rhythm.
RhythmResult analyze_rhythm(const RhythmRequest& request, const Context& context);

}  // namespace genrekit::app
