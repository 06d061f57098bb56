#pragma once

// Converts a score to the point sets that are searched for patterns.

#include "midi/onsets.hpp"
#include "midi/patterns/points.hpp"

namespace genrekit::midi::patterns {

constexpr std::size_t max_search_notes = 200'000;

/// `separate` makes one part per channel of each track. The drums are always one part.
enum class TrackMode : std::uint8_t { merged, separate };

struct PartSettings {
  TrackMode tracks = TrackMode::merged;
  std::vector<SoundType> sounds{SoundType::pitched, SoundType::drums};
  Ticks grid{12};  ///< Ticks per quarter for quantizing onsets, so that performed notes repeat exactly.
};

struct Part {
  PointSet set;
  NoteIndices notes;  ///< The score's note at each point; the first if several coincide.
};

/// Returns non-empty parts. Throws Error if the score exceeds `max_search_notes` or `Point::max_time`.
std::vector<Part> split_into_parts(const Score& score, const PartSettings& settings);

}  // namespace genrekit::midi::patterns
