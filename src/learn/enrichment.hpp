#pragma once

// Token enrichment: tokens that occur in a class more often than expected by chance.

#include "learn/training_set.hpp"

namespace genrekit::learn {

struct Enrichment {
  std::uint64_t token = 0;
  std::uint32_t label = 0;
  std::uint32_t row_count = 0;        ///< Rows of the class that contain the token.
  std::uint32_t other_row_count = 0;  ///< Rows of other classes that contain the token.
  float log10_q = 0;  ///< The q-value is the lowest false discovery rate that reports the token.
};

/// Runs a one-sided Fisher exact test of presence for each class and each token in at least three rows, with
/// Benjamini-Hochberg control of the false discovery `rate`. Rows of one group are not independent, so only
/// the first row of each group and label set is tested; the reported counts cover all rows. Empty `groups`
/// means independent rows. The result is sorted by significance, then by total count.
std::vector<Enrichment> find_enriched_tokens(const Rows& rows, const Labels& labels, double rate,
                                             const Indices& groups = {});

}  // namespace genrekit::learn
