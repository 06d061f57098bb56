#include "midi/patterns/discovery.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/parallel.hpp"
#include "midi/patterns/search.hpp"

namespace genrekit::midi::patterns {
namespace {

using Candidates = std::vector<std::span<const Point>>;

/// Returns a translation-invariant hash of `pattern`.
std::uint64_t hash_shape(std::span<const Point> pattern, const PointSet& set) {
  Points translated(pattern.begin(), pattern.end());
  const Point shift = set.get_origin_shift(pattern);
  for (Point& point : translated) point = point + shift;
  return hash_values<Point>(translated);
}

/// Returns SIA's patterns in ascending order, with only the earliest occurrence of each shape.
std::vector<Points> find_distinct_shapes(const PointSet& set, const SiaSettings& settings) {
  constexpr std::size_t max_points = 20'000'000;
  constexpr std::size_t max_comparisons = 10'000'000'000;  // Each shape is later tested at every point.
  std::unordered_map<std::uint64_t, Points> earliest;
  std::size_t stored_points = 0;
  std::mutex mutex;
  run_sia(set, settings, [&](Point /*shift*/, std::span<const Point> pattern) {
    const std::uint64_t shape = hash_shape(pattern, set);
    const std::scoped_lock lock(mutex);
    Points& stored = earliest[shape];
    stored_points += pattern.size() - stored.size();
    if (stored.empty() || pattern.front() < stored.front()) stored.assign(pattern.begin(), pattern.end());
    if (stored_points > max_points || earliest.size() * set.points().size() > max_comparisons)
      throw Error("has too many patterns to count ({} shapes, {} points); raise compactness or density",
                  earliest.size(), stored_points);
  });
  std::vector<Points> shapes;
  shapes.reserve(earliest.size());
  for (auto& [shape, points] : earliest) shapes.push_back(std::move(points));
  std::ranges::sort(shapes);
  return shapes;
}

std::vector<Pattern> select_repeated(const Candidates& candidates, const std::vector<std::size_t>& counts) {
  std::vector<Pattern> patterns;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (counts[i] > 1)
      patterns.push_back({.points = {candidates[i].begin(), candidates[i].end()}, .count = counts[i]});
  }
  return patterns;
}

std::vector<Pattern> find_patterns(const PointSet& set, const P2Settings& settings) {
  Candidates queries = make_queries(set, settings);
  std::unordered_set<std::uint64_t> seen(queries.size());
  std::erase_if(queries, [&](auto query) { return !seen.insert(hash_shape(query, set)).second; });
  return select_repeated(queries, count_matches(set, queries, settings.similarity));
}

std::vector<Pattern> find_patterns(const PointSet& set, const SiaSettings& settings) {
  const std::vector<Points> shapes = find_distinct_shapes(set, settings);
  const Candidates candidates(shapes.begin(), shapes.end());
  std::vector<std::size_t> counts(candidates.size());
  parallel_for(candidates.size(), [&](std::size_t i) {
    counts[i] = find_matches(set, candidates[i], candidates[i].size()).size();
  });
  return select_repeated(candidates, counts);
}

}  // namespace

std::span<const Preset> get_presets() {
  static constexpr std::array<Preset, 10> table{{
      {"sia-1", SiaSettings{.compactness = 0.7, .density = 0.05}},
      {"sia-2", SiaSettings{.compactness = 0.4, .density = 0.05}},
      {"sia-3", SiaSettings{.compactness = 0.4, .density = 0.25}},
      {"sia-4", SiaSettings{.compactness = 0.7, .density = 0.25}},
      {"p2-3", P2Settings{.length = 3, .offset = 2, .similarity = 0.9}},
      {"p2-4", P2Settings{.length = 4, .offset = 2, .similarity = 0.9}},
      {"p2-5", P2Settings{.length = 5, .offset = 3, .similarity = 0.5}},
      {"p2-8", P2Settings{.length = 8, .offset = 3, .similarity = 0.5}},
      {"p2-10", P2Settings{.length = 10, .offset = 3, .similarity = 0.5}},
      {"p2-15", P2Settings{.length = 15, .offset = 3, .similarity = 0.5}},
  }};
  return table;
}

Discovery discover_patterns(const Score& score, const DiscoverySettings& settings) {
  const auto* p2 = std::get_if<P2Settings>(&settings.algorithm);
  Discovery discovery{
      split_into_parts(score, settings.parts), {}, p2 != nullptr ? p2->similarity : 1, settings.resolution};
  for (std::size_t part = 0; part < discovery.parts.size(); ++part) {
    const auto find_in_part = [&](const auto& algorithm) {
      return find_patterns(discovery.parts[part].set, algorithm);
    };
    for (Pattern& pattern : std::visit(find_in_part, settings.algorithm)) {
      pattern.part = part;
      pattern.token = encode_token(discovery.get_key(pattern));
      discovery.patterns.push_back(std::move(pattern));
    }
  }
  if (discovery.patterns.empty()) throw NoPrediction(Status::not_applicable, "has no repeating patterns");
  std::ranges::stable_sort(discovery.patterns, {}, &Pattern::token);
  return discovery;
}

Tokens count_patterns(const Discovery& discovery) {
  Tokens tokens;
  for (const Pattern& pattern : discovery.patterns) {
    if (tokens.keys.empty() || tokens.keys.back() != pattern.token) {
      tokens.keys.push_back(pattern.token);
      tokens.counts.push_back(0);
    }
    tokens.counts.back() += static_cast<float>(pattern.count);
  }
  return tokens;
}

}  // namespace genrekit::midi::patterns
