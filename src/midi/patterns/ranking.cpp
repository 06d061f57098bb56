#include <algorithm>
#include <queue>
#include <set>

#include "core/parallel.hpp"
#include "midi/patterns/discovery.hpp"
#include "midi/patterns/search.hpp"

namespace genrekit::midi::patterns {
namespace {

/// Returns the fraction of distinct steps times the fraction of notes that begin an onset.
double compute_diversity(const Points& points) {
  std::set<Point> steps;
  double onsets = 1;
  for (std::size_t i = 1; i < points.size(); ++i) {
    steps.insert(points[i] - points[i - 1]);
    onsets += points[i].time() != points[i - 1].time() ? 1 : 0;
  }
  return static_cast<double>(steps.size()) * onsets /
         static_cast<double>((points.size() - 1) * points.size());
}

/// Tracks which points of each part the selected patterns cover.
class Coverage {
 public:
  explicit Coverage(const std::vector<Part>& parts) : parts_(parts) {
    for (const Part& part : parts) covered_.emplace_back(part.notes.size());
  }

  [[nodiscard]] double compute_gain(const Pattern& pattern) const {
    std::vector<bool> covered = covered_[pattern.part];
    return std::max(mark_covered(pattern, covered), 0.0) * compute_diversity(pattern.points);
  }

  void add(const Pattern& pattern) { mark_covered(pattern, covered_[pattern.part]); }

 private:
  /// Returns the number of newly covered points minus the description length of the pattern and its
  /// occurrences. That cost ranks ubiquitous fragments below real motifs.
  double mark_covered(const Pattern& pattern, std::vector<bool>& covered) const {
    constexpr double occurrence_cost = 2;
    const PointSet& set = parts_[pattern.part].set;
    double saved = -static_cast<double>(pattern.points.size());
    for (const Match& match : find_matches(set, pattern.points, pattern.points.size())) {
      saved -= occurrence_cost;
      for (const Point point : pattern.points) {
        const std::size_t index = set.find_index(point + match.shift);
        saved += covered[index] ? 0 : 1;
        covered[index] = true;
      }
    }
    return saved;
  }

  const std::vector<Part>& parts_;
  std::vector<std::vector<bool>> covered_;
};

struct Candidate {
  double gain;
  std::size_t count;
  const Pattern* pattern;
  std::size_t evaluated_at;  ///< Number of selected patterns when `gain` was computed.
  auto operator<=>(const Candidate&) const = default;
};

/// Each candidate costs one search, so for a large piece only those with the highest gain bound are kept.
std::vector<Candidate> select_candidates(const Discovery& discovery, std::size_t min_count) {
  constexpr std::size_t max_comparisons = 200'000'000;
  std::vector<Candidate> candidates;
  std::size_t points = 1;
  for (const Pattern& pattern : discovery.patterns) {
    const std::size_t part_size = discovery.parts[pattern.part].notes.size();
    const auto max_covered = static_cast<double>(std::min(pattern.count * pattern.points.size(), part_size));
    candidates.push_back({max_covered * compute_diversity(pattern.points), pattern.count, &pattern, 0});
    points = std::max(points, part_size);
  }
  std::ranges::sort(candidates, std::greater());
  candidates.resize(std::min(candidates.size(), std::max(min_count, max_comparisons / points)));
  return candidates;
}

}  // namespace

std::vector<const Pattern*> rank_patterns(const Discovery& discovery, std::size_t count) {
  Coverage coverage(discovery.parts);
  std::vector<Candidate> candidates = select_candidates(discovery, count);
  parallel_for(candidates.size(),
               [&](std::size_t i) { candidates[i].gain = coverage.compute_gain(*candidates[i].pattern); });
  // Lazy greedy selection: gains only decrease, so a candidate is re-evaluated only at the top of the queue.
  std::priority_queue<Candidate> queue({}, std::move(candidates));
  std::vector<const Pattern*> selected;
  while (selected.size() < count && !queue.empty()) {
    const Candidate best = queue.top();
    queue.pop();
    if (best.gain > 0 && best.evaluated_at < selected.size()) {
      queue.push({coverage.compute_gain(*best.pattern), best.count, best.pattern, selected.size()});
      continue;
    }
    if (best.gain > 0) coverage.add(*best.pattern);
    selected.push_back(best.pattern);
  }
  return selected;
}

}  // namespace genrekit::midi::patterns
