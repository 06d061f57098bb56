#include "learn/classifiers/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace genrekit::learn {

Matrix softmax(Matrix scores) {
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    float max_score = negative_infinity;
    for (const float score : scores.row(i))
      max_score = std::isfinite(score) ? std::max(max_score, score) : max_score;
    for (float& score : scores.row(i)) score = std::isfinite(score) ? std::exp(score - max_score) : 0;
    normalize_sum(scores.row(i));
  }
  return scores;
}

void normalize_sum(std::span<float> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  if (total <= 0) return;
  for (float& value : values) value = static_cast<float>(value / total);
}

}  // namespace genrekit::learn
