#pragma once

// Generates drum parts by a random walk. Note values alone would drift from the bar line and specify no
// instrument, so each node also has the position in the bar and the drum types.

#include <optional>

#include "midi/score.hpp"

namespace genrekit::midi {

struct DrumHit {
  std::uint8_t key = 0;
  std::uint8_t velocity = 0;
};

/// Times are in twelfths of a beat.
struct DrumNode {
  std::int64_t position = 0;  ///< From the bar line.
  std::int64_t value = 0;     ///< Since the previous stroke; 0 after a long rest.
  std::uint32_t drums = 0;    ///< One bit per `Drum` type.
  auto operator<=>(const DrumNode&) const = default;
};

struct DrumStep {
  DrumNode from;
  DrumNode to;
  bool opens_bar = false;
  double weight = 0;
  std::vector<DrumHit> hits;  ///< The hits of the first occurrence of `to`.
};

/// The drum transitions of one piece in its main meter. The weights sum to 1.
struct DrumGraph {
  TimeSignature signature;
  Seconds beat;
  std::vector<DrumStep> steps;  ///< Empty if the piece has no General MIDI drum notes.
};

DrumGraph build_drum_graph(const Score& score);

struct DrumGeneratorSettings {
  std::size_t bars = 16;
  std::optional<Seconds> beat{};  ///< Beat duration; defaults to the median over the pieces.
  std::uint64_t seed = 0;
};

/// Samples from the merged graphs of the pieces in the most common meter: a two-bar groove, with every fourth
/// bar resampled. Throws Error if no piece has steps.
Score generate_drums(const std::vector<DrumGraph>& pieces, const DrumGeneratorSettings& settings);

}  // namespace genrekit::midi
