#include "learn/matching.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace genrekit::learn {
namespace {

/// Words are indexed one hash slice at a time, which keeps the index much smaller than the input.
constexpr std::uint32_t slice_bits = 5;
constexpr std::size_t candidates_per_word = 8;

struct Occurrence {
  std::uint64_t word_and_item;
  std::uint32_t position;

  [[nodiscard]] std::uint64_t word() const { return word_and_item >> 32U; }
  [[nodiscard]] std::size_t item() const { return static_cast<std::uint32_t>(word_and_item); }
};

/// Returns the first occurrence of each word in each item, sorted by word and then item.
std::vector<Occurrence> index_slice(const std::vector<std::span<const std::uint32_t>>& item_words,
                                    std::size_t slice) {
  constexpr std::uint32_t hash_multiplier = 0x9E3779B1;
  std::vector<Occurrence> index;
  for (std::size_t item = 0; item < item_words.size(); ++item) {
    std::uint32_t position = 0;
    for (const std::uint32_t word : item_words[item]) {
      if (word * hash_multiplier >> (32 - slice_bits) == slice)
        index.push_back({std::uint64_t{word} << 32U | item, position});
      ++position;
    }
  }
  std::ranges::stable_sort(index, {}, &Occurrence::word_and_item);
  index.erase(std::ranges::unique(index, {}, &Occurrence::word_and_item).begin(), index.end());
  return index;
}

}  // namespace

std::size_t UnionFind::find_root(std::size_t item) {
  while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
  return item;
}

void UnionFind::unite(std::size_t a, std::size_t b) {
  a = find_root(a);
  b = find_root(b);
  parents_[std::max(a, b)] = std::min(a, b);
}

Indices UnionFind::find_roots() {
  for (std::size_t item = 0; item < parents_.size(); ++item) parents_[item] = find_root(item);
  return parents_;
}

Indices match_items(const std::vector<std::span<const std::uint32_t>>& item_words,
                    const std::function<bool(const MatchCandidate&)>& is_match) {
  std::vector<std::vector<MatchCandidate>> slice_matches(std::size_t{1} << slice_bits);
  parallel_for(slice_matches.size(), [&](std::size_t slice) {
    const std::vector<Occurrence> index = index_slice(item_words, slice);
    std::vector<MatchCandidate>& candidates = slice_matches[slice];
    for (std::size_t i = 0; i < index.size(); ++i) {
      const std::size_t end = std::min(i + 1 + candidates_per_word, index.size());
      for (std::size_t j = i + 1; j < end && index[j].word() == index[i].word(); ++j) {
        candidates.push_back(
            {index[i].item(), index[j].item(), std::ptrdiff_t{index[i].position} - index[j].position});
      }
    }
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    std::erase_if(candidates, [&](const MatchCandidate& candidate) { return !is_match(candidate); });
    candidates.shrink_to_fit();
  });
  UnionFind sets(item_words.size());
  for (const auto& slice : slice_matches) {
    for (const MatchCandidate& match : slice) sets.unite(match.first, match.second);
  }
  return sets.find_roots();
}

}  // namespace genrekit::learn
