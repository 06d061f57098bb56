#include "learn/enrichment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

/// The hypergeometric distribution for a population of `total` rows.
class Hypergeometric {
 public:
  explicit Hypergeometric(std::size_t total) : total_(total), log_factorials_(total + 1) {
    for (std::size_t i = 2; i <= total; ++i) log_factorials_[i] = log_factorials_[i - 1] + std::log(i);
  }

  /// Returns log P(at least `hits` of the `token_rows` are among the `class_rows`). `hits` exceeds its
  /// expected value, so the terms decrease monotonically.
  [[nodiscard]] double compute_log_tail(std::size_t hits, std::size_t token_rows,
                                        std::size_t class_rows) const {
    const auto log_combinations = [&](std::size_t count) {
      return log_binomial(class_rows, count) + log_binomial(total_ - class_rows, token_rows - count);
    };
    const double first = log_combinations(hits);
    double sum = 1;
    double term = 1;
    for (std::size_t count = hits + 1; count <= std::min(token_rows, class_rows) && term > 1e-12; ++count)
      sum += term = std::exp(log_combinations(count) - first);
    return first + std::log(sum) - log_binomial(total_, token_rows);
  }

 private:
  [[nodiscard]] double log_binomial(std::size_t total, std::size_t count) const {
    return log_factorials_[total] - log_factorials_[count] - log_factorials_[total - count];
  }

  std::size_t total_;
  std::vector<double> log_factorials_;
};

struct TokenCounts {
  std::uint32_t rows = 0;
  float count = 0;
};

struct TokenTable {
  std::vector<std::uint32_t> token_rows;  ///< The number of rows that contain each token.
  std::vector<TokenCounts> per_class;     ///< Shape (tokens, classes).
};

TokenTable count_token_rows(const Transform& vectorizer, std::size_t token_count, const Rows& rows,
                            const Labels& labels) {
  TokenTable table{std::vector<std::uint32_t>(token_count),
                   std::vector<TokenCounts>(token_count * labels.class_count)};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Row sparse_row = vectorizer.apply({rows[row]}).front();
    const auto& [columns, counts] = std::get<Tokens>(*sparse_row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      ++table.token_rows[columns[i]];
      for (const std::size_t label : labels.row_classes[row]) {
        TokenCounts& entry = table.per_class[columns[i] * labels.class_count + label];
        entry = {entry.rows + 1, entry.count + counts[i]};
      }
    }
  }
  return table;
}

struct TestedToken {
  double log_p;
  float count;
  Enrichment enrichment;
};

std::vector<Enrichment> apply_benjamini_hochberg(std::vector<TestedToken> candidates, std::size_t test_count,
                                                 double rate) {
  std::ranges::stable_sort(candidates, {}, [](const TestedToken& candidate) {
    return std::pair(candidate.log_p, -candidate.count);
  });
  std::vector<Enrichment> discoveries;
  double log_q = 0;
  for (std::size_t rank = candidates.size(); rank > 0; --rank) {
    TestedToken& candidate = candidates[rank - 1];
    log_q = std::min(log_q,
                     candidate.log_p + std::log(static_cast<double>(test_count) / static_cast<double>(rank)));
    candidate.enrichment.log10_q = static_cast<float>(log_q / std::numbers::ln10);
    if (log_q <= std::log(rate)) discoveries.push_back(candidate.enrichment);
  }
  std::ranges::reverse(discoveries);
  return discoveries;
}

}  // namespace

std::vector<Enrichment> find_enriched_tokens(const Rows& rows, const Labels& labels, double rate,
                                             const Indices& groups) {
  Indices sample;
  std::set<std::pair<std::size_t, Indices>> sampled;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (sampled.emplace(groups.empty() ? row : groups[row], labels.row_classes[row]).second)
      sample.push_back(row);
  }
  const Rows sample_rows = select_items(rows, sample);
  const Labels sample_labels = labels.select_rows(sample);
  // The frequency filter ignores the labels, so it does not bias the tests.
  const FittedTransform vectorizer = make_vocabulary({.min_rows = 3}).fit({sample_rows, {}, {}});
  const std::vector<std::string> tokens = vectorizer->get_output_columns({});
  const TokenTable tested = count_token_rows(*vectorizer, tokens.size(), sample_rows, sample_labels);
  const TokenTable all =
      sample.size() == rows.size() ? tested : count_token_rows(*vectorizer, tokens.size(), rows, labels);

  const Hypergeometric distribution(sample.size());
  const Indices sizes = sample_labels.count_class_sizes();
  std::vector<TestedToken> candidates;
  for (std::size_t test = 0; test < tested.per_class.size(); ++test) {
    const std::size_t column = test / labels.class_count;
    const auto label = static_cast<std::uint32_t>(test % labels.class_count);
    const std::size_t hits = tested.per_class[test].rows;
    if (hits * sample.size() <= tested.token_rows[column] * sizes[label]) continue;
    const double log_p = distribution.compute_log_tail(hits, tested.token_rows[column], sizes[label]);
    if (log_p > std::log(rate)) continue;
    const auto [row_count, count] = all.per_class[test];
    candidates.push_back(
        {log_p,
         count,
         {std::stoull(tokens[column], nullptr, 16), label, row_count, all.token_rows[column] - row_count}});
  }
  return apply_benjamini_hochberg(std::move(candidates), tested.per_class.size(), rate);
}

}  // namespace genrekit::learn
