#include "learn/curves.hpp"

#include <algorithm>

#include "core/argmax.hpp"

namespace genrekit::learn {

std::vector<RocPoint> compute_roc_curve(const Labels& truth, const Matrix& probabilities, std::size_t label) {
  Vector scores(probabilities.rows());
  for (std::size_t row = 0; row < scores.size(); ++row) scores[row] = probabilities(row, label);
  const Indices order = argsort_descending(scores);
  std::vector<RocPoint> curve(1);
  RocPoint cumulative;
  for (std::size_t i = 0; i < order.size(); ++i) {
    ++(std::ranges::count(truth.row_classes[order[i]], label) > 0 ? cumulative.true_positive_rate
                                                                  : cumulative.false_positive_rate);
    if (i + 1 == order.size() || scores[order[i + 1]] != scores[order[i]]) curve.push_back(cumulative);
  }
  if (cumulative.true_positive_rate == 0 || cumulative.false_positive_rate == 0) return {};
  for (RocPoint& point : curve)
    point = {point.false_positive_rate / cumulative.false_positive_rate,
             point.true_positive_rate / cumulative.true_positive_rate};
  return curve;
}

std::vector<ReliabilityBin> compute_reliability_bins(const Labels& truth, const Predictions& predictions) {
  constexpr std::size_t bin_count = 10;
  std::vector<ReliabilityBin> bins(bin_count);
  for (std::size_t row = 0; row < predictions.labels.size(); ++row) {
    if (predictions.labels[row].empty()) continue;
    const std::size_t top_class = predictions.labels[row].front();
    const double confidence = predictions.probabilities(row, top_class);
    ReliabilityBin& bin = bins[std::min(static_cast<std::size_t>(confidence * bin_count), bin_count - 1)];
    ++bin.row_count;
    bin.confidence += confidence;
    bin.accuracy += std::ranges::count(truth.row_classes[row], top_class) > 0 ? 1 : 0;
  }
  std::erase_if(bins, [](const ReliabilityBin& bin) { return bin.row_count == 0; });
  for (ReliabilityBin& bin : bins) {
    bin.confidence /= static_cast<double>(bin.row_count);
    bin.accuracy /= static_cast<double>(bin.row_count);
  }
  return bins;
}

}  // namespace genrekit::learn
