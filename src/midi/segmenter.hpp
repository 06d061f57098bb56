#pragma once

#include <map>

#include "midi/score.hpp"

namespace genrekit::midi {

/// Reads possibly overlapping segments of a score, which must outlive this object.
class Segmenter {
 public:
  explicit Segmenter(const Score& score) : score_(score) {}

  /// Returns the notes that sound from `start` to `end`, as a score that begins at the bar line before
  /// `start`, with the active tempo, meter and controllers. `start` must not decrease between calls.
  Score read_segment(Seconds start, Seconds end);

 private:
  void advance_to(Ticks time);

  const Score& score_;
  std::size_t next_note_ = 0;
  std::size_t next_control_ = 0;
  std::map<std::pair<std::uint16_t, std::uint8_t>, Note> active_notes_;  ///< By channel and pitch.
  std::map<std::pair<std::uint16_t, Controller>, Control> active_controls_;
};

}  // namespace genrekit::midi
