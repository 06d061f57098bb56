#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

#include "midi/two_step/features.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t tolerance = 3;
constexpr std::size_t window = 2 * tolerance + 1;

/// Sums over all templates of one length. A template matches itself.
struct MatchTotals {
  double count = 0;
  double logarithms = 0;

  void add(double templates, double matches_per_template) {
    count += templates * matches_per_template;
    logarithms += templates * std::log(matches_per_template);
  }
  [[nodiscard]] double compute_phi(double templates) const {
    return logarithms / templates - std::log(templates);
  }
};

/// Pitches are small integers, so templates are counted in tables in which matching templates are adjacent.
/// Each pitch pair that occurs has an index from 1; index 0 has a zero count and avoids a branch.
class TemplateCounter {
 public:
  explicit TemplateCounter(std::span<const std::uint8_t> pitches)
      : pitches_(pitches),
        lowest_(std::ranges::min(pitches)),
        side_(std::ranges::max(pitches) - lowest_ + window),
        pair_indices_(side_ * side_) {
    for (std::size_t i = 0; i + 1 < pitches.size(); ++i) {
      std::uint32_t& pair_index = pair_indices_[get_corner_cell(i) + tolerance * side_ + tolerance];
      if (pair_index == 0) {
        pair_index = static_cast<std::uint32_t>(pair_counts_.size());
        pair_counts_.push_back(0);
      }
      ++pair_counts_[pair_index];
    }
    triples_near_.resize(pair_counts_.size() * side_);
    triple_counts_.resize(triples_near_.size());
    for (std::size_t i = 0; i + 2 < pitches.size(); ++i) {
      const std::size_t cell = get_triple_cell(i);
      ++triple_counts_[cell];
      for (std::size_t step = 0; step < window; ++step) ++triples_near_[cell + step];
    }
  }

  [[nodiscard]] double count_pair_matches(std::size_t start) const {
    return sum_neighborhood(start, [&](std::uint32_t pair) { return pair_counts_[pair]; });
  }

  [[nodiscard]] MatchTotals match_pairs() const {
    MatchTotals matches;
    // Pairs are numbered in the order that they first occur.
    for (std::size_t i = 0, next = 1; next < pair_counts_.size(); ++i) {
      if (get_pair_index(i) == next) matches.add(pair_counts_[next++], count_pair_matches(i));
    }
    return matches;
  }

  [[nodiscard]] MatchTotals match_triples() const {
    MatchTotals matches;
    std::vector<bool> done(triple_counts_.size());
    for (std::size_t i = 0; i + 2 < pitches_.size(); ++i) {
      const std::size_t cell = get_triple_cell(i);
      if (done[cell]) continue;
      done[cell] = true;
      const std::uint32_t* near_third = &triples_near_[get_pitch_offset(i + 2) + tolerance];
      matches.add(triple_counts_[cell],
                  sum_neighborhood(i, [&](std::uint32_t pair) { return near_third[pair * side_]; }));
    }
    return matches;
  }

 private:
  [[nodiscard]] std::size_t get_pitch_offset(std::size_t i) const { return pitches_[i] - lowest_; }

  /// Returns the first cell of the square of pairs that match the pair at `start`.
  [[nodiscard]] std::size_t get_corner_cell(std::size_t start) const {
    return get_pitch_offset(start) * side_ + get_pitch_offset(start + 1);
  }

  [[nodiscard]] std::size_t get_pair_index(std::size_t start) const {
    return pair_indices_[get_corner_cell(start) + tolerance * side_ + tolerance];
  }

  [[nodiscard]] std::size_t get_triple_cell(std::size_t start) const {
    return get_pair_index(start) * side_ + get_pitch_offset(start + 2);
  }

  template <class Count>
  [[nodiscard]] double sum_neighborhood(std::size_t start, Count get_pair_count) const {
    const std::uint32_t* square = &pair_indices_[get_corner_cell(start)];
    std::uint32_t sum = 0;
    for (std::size_t row = 0; row < window; ++row) {
      for (std::size_t column = 0; column < window; ++column)
        sum += get_pair_count(square[row * side_ + column]);
    }
    return sum;
  }

  std::span<const std::uint8_t> pitches_;
  std::size_t lowest_;
  std::size_t side_;  ///< The pitch range plus `tolerance` on each side.
  std::vector<std::uint32_t> pair_indices_;
  std::vector<std::uint32_t> pair_counts_{0};
  std::vector<std::uint32_t> triple_counts_;  ///< Indexed by pair, then third pitch.
  std::vector<std::uint32_t> triples_near_;   ///< The same, summed over the third pitch's window.
};

}  // namespace

PitchEntropies compute_pitch_entropies(std::span<const std::uint8_t> pitches) {
  assert(pitches.size() >= min_entropy_pitch_count);
  const TemplateCounter templates(pitches);
  const MatchTotals pairs = templates.match_pairs();
  const MatchTotals triples = templates.match_triples();
  const auto triple_count = static_cast<double>(pitches.size() - 2);

  // SampEn excludes self-matches and the last pair, which begins no triple.
  const double with_last_pair = 2 * templates.count_pair_matches(pitches.size() - 2) - 1;
  const double pair_matches = pairs.count - with_last_pair - triple_count;
  const double triple_matches = triples.count - triple_count;
  return {
      pairs.compute_phi(triple_count + 1) - triples.compute_phi(triple_count),
      std::log(triple_matches > 0 ? pair_matches / triple_matches : triple_count * (triple_count - 1) / 2)};
}

}  // namespace genrekit::midi
