// The queries of a piece share few distinct steps (difference vectors). Each step has a row of bits, one per
// point, set if the step leads from that point to another. Counting along these rows tests a query at
// hundreds of points per instruction.

#include "midi/patterns/p2.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <unordered_map>

#include "core/parallel.hpp"
#include "midi/patterns/bit_matrix.hpp"
#include "midi/patterns/search.hpp"

namespace genrekit::midi::patterns {
namespace {

using Query = std::span<const Point>;

// Limits on the points and steps per bit matrix, which bound memory at about 32 MB per task.
constexpr std::size_t window_points = 4096;
constexpr std::size_t max_rows = 60'000;

/// The points at the onsets [first, end), which are the columns of the bit matrix.
struct Window {
  std::size_t first = 0;
  std::size_t end = 0;
  std::span<const Point> points;
};

std::vector<Window> make_windows(const PointSet& set) {
  const auto& onsets = set.onsets();
  std::vector<Window> windows;
  for (std::size_t first = 0, end = 0; end + 1 < onsets.size(); first = end) {
    while (end + 1 < onsets.size() && onsets[end + 1] - onsets[first] <= window_points) ++end;
    windows.push_back({first, end, {&set.points()[onsets[first]], onsets[end] - onsets[first]}});
  }
  return windows;
}

/// Queries that share one bit matrix.
struct Batch {
  std::span<const Query> queries;
  double similarity = 1;
  std::unordered_map<std::int32_t, std::uint32_t> row_by_step;
  std::vector<std::uint32_t> rows;  ///< For each query, each anchor and each other note, in that order.
};

/// A match is counted at its anchor, the first matched note of the query. Returns how many notes can be one.
std::size_t count_anchors(Query query, double similarity) {
  return query.size() - get_min_match_count(query.size(), similarity) + 1;
}

/// Takes leading queries until they have `max_rows` distinct steps.
Batch take_batch(std::span<const Query> queries, double similarity) {
  Batch batch{{}, similarity, {}, {}};
  for (const Query query : queries) {
    if (batch.row_by_step.size() >= max_rows) break;
    batch.queries = queries.first(batch.queries.size() + 1);
    assert(query.size() <= max_query_length);
    for (const Point anchor : query.first(count_anchors(query, similarity))) {
      for (const Point note : query) {
        if (note == anchor) continue;
        const auto entry = batch.row_by_step.try_emplace((note - anchor).code, batch.row_by_step.size());
        batch.rows.push_back(entry.first->second);
      }
    }
  }
  return batch;
}

/// The row index of each pitch shift, from -128, at one time shift.
using RowByInterval = std::array<std::uint32_t, Point::tick>;

void mark_pairs(const PointSet& set, const Window& window, std::int32_t delay,
                const RowByInterval& row_by_interval, BitMatrix& rows) {
  const Points& points = set.points();
  const auto& onsets = set.onsets();
  const std::int32_t lowest_step = Point::at(delay, -Point::tick / 2).code;
  const auto too_early = [&](std::uint32_t start) {
    return (points[start] - window.points[0]).time() < delay;
  };
  std::size_t to = std::partition_point(onsets.begin(), onsets.end() - 1, too_early) - onsets.begin();
  for (std::size_t from = window.first; from < window.end && to + 1 < onsets.size();) {
    const std::int32_t gap = (points[onsets[to]] - points[onsets[from]]).time();
    if (gap == delay) {
      for (std::uint32_t i = onsets[from]; i < onsets[from + 1]; ++i) {
        for (std::uint32_t j = onsets[to]; j < onsets[to + 1]; ++j)
          rows.set(row_by_interval[(points[j] - points[i]).code - lowest_step], i - onsets[window.first]);
      }
    }
    from += gap >= delay ? 1 : 0;
    to += gap <= delay ? 1 : 0;
  }
}

BitMatrix make_step_matrix(const PointSet& set, const Window& window, const Batch& batch) {
  std::vector<std::pair<std::int32_t, std::uint32_t>> steps(batch.row_by_step.begin(),
                                                            batch.row_by_step.end());
  std::ranges::sort(steps);
  const auto dummy_row = static_cast<std::uint32_t>(steps.size());  // A dummy row avoids a branch.
  BitMatrix rows(steps.size() + 1, window.points.size());
  for (auto step = steps.begin(); step != steps.end();) {
    const std::int32_t delay = Point{step->first}.time();
    RowByInterval row_by_interval;
    row_by_interval.fill(dummy_row);
    for (; step != steps.end() && Point{step->first}.time() == delay; ++step)
      row_by_interval[Point{step->first}.pitch() + Point::tick / 2] = step->second;
    mark_pairs(set, window, delay, row_by_interval, rows);
  }
  return rows;
}

/// A pitched anchor may match any pitch, and a drum only the same drum.
std::size_t get_anchor_row(const PointSet& set, Point note) {
  return set.sound() == SoundType::drums ? note.pitch() : 0;
}

BitMatrix make_anchor_matrix(const PointSet& set, const Window& window) {
  BitMatrix rows(set.sound() == SoundType::drums ? 128 : 1, window.points.size());
  for (std::size_t i = 0; i < window.points.size(); ++i) rows.set(get_anchor_row(set, window.points[i]), i);
  return rows;
}

/// Adds to `counts` the matches of the batch's queries whose anchors are in `window`.
void count_window_matches(const PointSet& set, const Window& window, const Batch& batch,
                          std::span<std::size_t> counts) {
  const BitMatrix anchor_matrix = make_anchor_matrix(set, window);
  const BitMatrix rows = make_step_matrix(set, window, batch);
  std::span<const std::uint32_t> pending = batch.rows;
  for (std::size_t i = 0; i < batch.queries.size(); ++i) {
    const Query query = batch.queries[i];
    const std::size_t anchors = count_anchors(query, batch.similarity);
    for (std::size_t anchor = 0; anchor < anchors; ++anchor) {
      const auto others = pending.first(query.size() - 1);
      pending = pending.subspan(others.size());
      counts[i] += rows.count({.mask = anchor_matrix.row(get_anchor_row(set, query[anchor])),
                               .clear_rows = others.first(anchor),
                               .set_rows = others.subspan(anchor),
                               .misses = anchors - 1 - anchor});
    }
  }
}

}  // namespace

std::vector<Query> make_queries(const PointSet& set, const P2Settings& settings) {
  std::vector<Query> queries;
  for (std::size_t first = 0; first + settings.length <= set.points().size(); first += settings.offset)
    queries.emplace_back(&set.points()[first], settings.length);
  return queries;
}

std::vector<std::size_t> count_matches(const PointSet& set, std::span<const Query> queries,
                                       double similarity) {
  constexpr std::size_t queries_per_task = 4096;
  const std::vector<Window> windows = make_windows(set);
  std::vector<std::size_t> counts(queries.size());
  parallel_ranges(queries.size(), queries_per_task, [&](std::size_t first, std::size_t count) {
    for (std::size_t next = first; next < first + count;) {
      const Batch batch = take_batch(queries.subspan(next, first + count - next), similarity);
      for (const Window& window : windows)
        count_window_matches(set, window, batch, std::span(counts).subspan(next));
      next += batch.queries.size();
    }
  });
  return counts;
}

}  // namespace genrekit::midi::patterns
