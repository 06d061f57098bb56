#include "app/genre_patterns.hpp"

#include <algorithm>

namespace genrekit::app {

using namespace midi::patterns;

TokenWeights::TokenWeights(const model::Model& model)
    : logistic_(model.classifier->find_estimator<learn::LogisticRegression>()) {
  if (logistic_ == nullptr)
    throw Error("the model has no single weight for each pattern; train it with steps=1");
  for (const std::string& name : model.classifier->transform_columns({}))
    tokens_.push_back(std::stoull(name, nullptr, 16));
  Reader::expect_at_most("weight row count", weights().rows(), tokens_.size());
  Reader::expect_equal("weight column count", weights().columns(), model.genres.size());
}

std::optional<std::size_t> TokenWeights::find_column(std::uint64_t token) const {
  const auto found = std::ranges::lower_bound(tokens_, token);
  if (found == tokens_.end() || *found != token) return {};
  return found - tokens_.begin();
}

std::vector<GenrePattern> select_top_patterns(const model::Model& model, std::size_t top) {
  const TokenWeights columns(model);
  const Matrix& weights = columns.weights();
  std::vector<GenrePattern> top_patterns;
  for (std::size_t genre = 0; genre < model.genres.size(); ++genre) {
    learn::Indices order = learn::make_index_range(weights.rows());
    std::erase_if(order, [&](std::size_t column) { return weights(column, genre) <= 0; });
    const std::span best(order.data(), std::min(top, order.size()));
    std::ranges::partial_sort(order, order.begin() + std::ssize(best), {},
                              [&](std::size_t column) { return std::pair(-weights(column, genre), column); });
    for (const std::size_t column : best) {
      const auto key = decode_token(columns.token(column));
      top_patterns.push_back({model.genres[genre], weights(column, genre), column, columns.token(column),
                              key ? format_pattern_key(*key) : ""});
    }
  }
  return top_patterns;
}

std::vector<GenrePattern> list_genre_patterns(const PatternSource& source, std::size_t top,
                                              const Context& context) {
  const PatternConfig config = resolve_pattern_source(source);
  std::vector<GenrePattern> top_patterns = select_top_patterns(config.model.value(), top);
  if (source.paths.empty()) return top_patterns;
  for_each_score(
      source.paths, context,
      [&](const Path&, const midi::Score& score) -> OrderedCallback {
        return [&, discovery = discover_patterns(score, config.settings)] {
          for (GenrePattern& pattern : top_patterns) {
            const auto found =
                std::ranges::equal_range(discovery.patterns, pattern.token, {}, &Pattern::token);
            if (pattern.key.empty() && !found.empty())
              pattern.key = format_pattern_key(discovery.get_key(found.front()));
          }
        };
      },
      [](const Path&, const features::Analysis&) {});
  return top_patterns;
}

}  // namespace genrekit::app
