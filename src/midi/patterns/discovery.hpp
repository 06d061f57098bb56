#pragma once

// Discovers the repeating patterns of a piece, following Ferraro and Lemström.

#include <string_view>
#include <variant>

#include "core/features.hpp"
#include "midi/patterns/key.hpp"
#include "midi/patterns/p2.hpp"
#include "midi/patterns/parts.hpp"
#include "midi/patterns/sia.hpp"

namespace genrekit::midi::patterns {

using Algorithm = std::variant<P2Settings, SiaSettings>;

struct Preset {
  std::string_view name;
  Algorithm algorithm;
};

/// Returns the parameter sets of the paper's Tables 4 and 5.
std::span<const Preset> get_presets();

struct DiscoverySettings {
  Algorithm algorithm{};
  PartSettings parts{};
  Ticks resolution = common_resolution;  ///< Resolution of the keys; at most that of the parts' grid.
};

/// Patterns in different parts, or that differ by less than one key tick, may share a token.
struct Pattern {
  std::size_t part = 0;
  Points points;          ///< The points of one occurrence.
  std::size_t count = 0;  ///< Number of occurrences, at least 2.
  std::uint64_t token = 0;
};

struct Discovery {
  std::vector<Part> parts;
  std::vector<Pattern> patterns;  ///< Sorted by token.
  double similarity = 1;          ///< Minimum fraction of a pattern's notes in an occurrence.
  Ticks resolution;

  [[nodiscard]] PatternKey get_key(const Pattern& pattern) const {
    return make_pattern_key(pattern.points, parts[pattern.part].set, resolution);
  }
};

/// Throws NoPrediction if no pattern repeats, and Error if the score exceeds a limit.
Discovery discover_patterns(const Score& score, const DiscoverySettings& settings);

/// Returns the occurrence count of each token.
Tokens count_patterns(const Discovery& discovery);

/// Selects up to `count` patterns greedily by the number of uncovered notes that their exact occurrences
/// cover. Single chords and repetitions of one step are penalized.
std::vector<const Pattern*> rank_patterns(const Discovery& discovery, std::size_t count);

}  // namespace genrekit::midi::patterns
