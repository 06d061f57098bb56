#include "learn/transforms/vectorize.hpp"

#include <algorithm>
#include <cmath>

#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "learn/transforms/inputs.hpp"
#include "learn/transforms/moments.hpp"
#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

Rows fit_transform(const Transformer& transformer, const Rows& rows) {
  return transformer.fit({rows, {}, {}})->apply(rows);
}

Row summarize_frames(const Row& row) {
  const Matrix& frames = std::get<Frames>(*row).values;
  Vector summary = compute_column_means(frames);
  const Vector deviations = compute_column_deviations(frames, summary);
  summary.append_range(deviations);
  return make_row(std::move(summary));
}

Rows compute_tf_idf(const Rows& rows) {
  // A token in only one row adds no similarity between rows, and most tokens are of that kind.
  const Rows sparse_rows = fit_transform(make_vocabulary({.min_rows = 2}), rows);
  std::vector<double> document_frequencies(1);
  for (const Row& row : sparse_rows) {
    for (const std::uint64_t token : std::get<Tokens>(*row).keys) {
      if (token >= document_frequencies.size()) document_frequencies.resize(token + 1);
      ++document_frequencies[token];
    }
  }
  const Indices ranking = argsort_descending(document_frequencies);
  Indices ranks(ranking.size());
  for (std::size_t rank = 0; rank < ranking.size(); ++rank) ranks[ranking[rank]] = rank;

  Rows vectors;
  for (const Row& row : sparse_rows) {
    const auto& [tokens, counts] = std::get<Tokens>(*row);
    Vector vector(std::min(ranking.size(), max_token_columns));
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (ranks[tokens[i]] >= vector.size()) continue;
      const double idf = 1 + std::log(static_cast<double>(rows.size()) / document_frequencies[tokens[i]]);
      vector[ranks[tokens[i]]] = std::log1p(counts[i]) * static_cast<float>(idf);
    }
    if (const float norm = std::sqrt(dot(vector, vector)); norm > 0) {
      for (float& value : vector) value /= norm;
    }
    vectors.push_back(make_row(std::move(vector)));
  }
  return vectors;
}

}  // namespace

Rows to_vectors(const Rows& rows) {
  const FeatureType type = rows.empty() ? FeatureType::vector : get_feature_type(*rows.front());
  if (type == FeatureType::gaussian) return fit_transform(make_gaussian_vectorizer(), rows);
  if (type == FeatureType::tokens) return compute_tf_idf(rows);
  Rows vectors = rows;
  if (type == FeatureType::frames) std::ranges::transform(rows, vectors.begin(), summarize_frames);
  return vectors;
}

}  // namespace genrekit::learn
