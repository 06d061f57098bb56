#pragma once

// A weighted directed graph of transitions between note values. Nodes are indices into `get_rhythm_values()`.

#include <array>
#include <vector>

#include "core/features.hpp"
#include "midi/rhythm/values.hpp"

namespace genrekit::midi {

struct RhythmLink {
  std::size_t from = 0;
  std::size_t to = 0;
  std::size_t count = 0;
  double probability = 0;  ///< Conditional on `from`.
};

/// A self-loop counts toward a node's degrees and strengths, but a node is not its own neighbor.
struct RhythmNode {
  std::size_t value = 0;
  std::size_t in_degree = 0;
  std::size_t out_degree = 0;
  std::size_t in_strength = 0;
  std::size_t out_strength = 0;
  double clustering = 0;  ///< Local clustering coefficient.
};

class RhythmNetwork {
 public:
  /// Adds the result of `count_rhythm_transitions`, computed with the default settings.
  void add(const Tokens& transitions);

  /// Removes the links whose count is below `fraction` of all transitions.
  void drop_links_below(double fraction);

  [[nodiscard]] std::size_t piece_count() const { return piece_count_; }
  [[nodiscard]] std::size_t count_transitions() const;

  /// Returns the links by descending count.
  [[nodiscard]] std::vector<RhythmLink> get_links() const;

  /// Returns the nodes that have a link, by ascending note value.
  [[nodiscard]] std::vector<RhythmNode> get_nodes() const;

  /// Returns the transition matrix in row-major order, with 0 for absent links.
  [[nodiscard]] Vector get_transition_matrix() const;

 private:
  [[nodiscard]] double compute_clustering(std::size_t node) const;

  std::size_t piece_count_ = 0;
  std::array<std::array<std::size_t, rhythm_value_count>, rhythm_value_count> counts_{};
};

}  // namespace genrekit::midi
