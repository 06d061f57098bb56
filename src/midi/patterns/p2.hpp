#pragma once

// The P2 algorithm of Ukkonen, Lemström and Mäkinen: finds the translations that partially match a query.

#include "midi/patterns/points.hpp"

namespace genrekit::midi::patterns {

constexpr std::size_t max_query_length = 32;

struct P2Settings {
  std::size_t length = 5;  ///< Query length in notes.
  std::size_t offset = 3;  ///< Notes from the start of one query to that of the next.
  double similarity = 0.5;
};

/// Returns runs of consecutive points, as views into `set`.
std::vector<std::span<const Point>> make_queries(const PointSet& set, const P2Settings& settings);

/// For each query of up to `max_query_length` notes, counts the translations that match the fraction
/// `similarity` of it. The count of a query taken from `set` includes the identity.
std::vector<std::size_t> count_matches(const PointSet& set, std::span<const std::span<const Point>> queries,
                                       double similarity);

}  // namespace genrekit::midi::patterns
