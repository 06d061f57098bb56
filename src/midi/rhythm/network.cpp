#include "midi/rhythm/network.hpp"

#include <algorithm>
#include <numeric>

#include "midi/rhythm/markov_chain.hpp"

namespace genrekit::midi {

void RhythmNetwork::add(const Tokens& transitions) {
  constexpr std::uint64_t base = std::uint64_t{1} << rhythm_state_bits;
  for (std::size_t i = 0; i < transitions.keys.size(); ++i) {
    const std::uint64_t path = transitions.keys[i];
    counts_.at(path / base - 1).at(path % base - 1) += static_cast<std::size_t>(transitions.counts[i]);
  }
  ++piece_count_;
}

void RhythmNetwork::drop_links_below(double fraction) {
  const double min_count = fraction * static_cast<double>(count_transitions());
  for (const RhythmLink& link : get_links()) {
    if (static_cast<double>(link.count) < min_count) counts_[link.from][link.to] = 0;
  }
}

std::size_t RhythmNetwork::count_transitions() const {
  std::size_t total = 0;
  for (const auto& row : counts_) total += std::reduce(row.begin(), row.end());
  return total;
}

std::vector<RhythmLink> RhythmNetwork::get_links() const {
  std::vector<RhythmLink> all;
  for (std::size_t from = 0; from < rhythm_value_count; ++from) {
    const auto outgoing = static_cast<double>(std::reduce(counts_[from].begin(), counts_[from].end()));
    for (std::size_t to = 0; to < rhythm_value_count; ++to) {
      if (const std::size_t count = counts_[from][to]; count > 0)
        all.push_back({from, to, count, static_cast<double>(count) / outgoing});
    }
  }
  std::ranges::stable_sort(all, std::greater(), &RhythmLink::count);
  return all;
}

std::vector<RhythmNode> RhythmNetwork::get_nodes() const {
  std::vector<RhythmNode> all(rhythm_value_count);
  for (std::size_t node = 0; node < all.size(); ++node)
    all[node] = {.value = node, .clustering = compute_clustering(node)};
  for (const RhythmLink& link : get_links()) {
    ++all[link.from].out_degree;
    ++all[link.to].in_degree;
    all[link.from].out_strength += link.count;
    all[link.to].in_strength += link.count;
  }
  std::erase_if(all, [](const RhythmNode& node) { return node.in_degree + node.out_degree == 0; });
  return all;
}

Vector RhythmNetwork::get_transition_matrix() const {
  Vector matrix(rhythm_value_count * rhythm_value_count);
  for (const RhythmLink& link : get_links())
    matrix[link.from * rhythm_value_count + link.to] = static_cast<float>(link.probability);
  return matrix;
}

double RhythmNetwork::compute_clustering(std::size_t node) const {
  std::vector<std::size_t> neighbors;
  for (std::size_t other = 0; other < rhythm_value_count; ++other) {
    if (other != node && counts_[node][other] + counts_[other][node] > 0) neighbors.push_back(other);
  }
  if (neighbors.size() < 2) return 0;
  double link_count = 0;
  for (const std::size_t from : neighbors) {
    for (const std::size_t to : neighbors) link_count += from != to && counts_[from][to] > 0 ? 1 : 0;
  }
  return link_count / static_cast<double>(neighbors.size() * (neighbors.size() - 1));
}

}  // namespace genrekit::midi
