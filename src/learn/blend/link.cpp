#include "learn/blend/link.hpp"

#include <algorithm>
#include <cmath>

#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "learn/classifiers/softmax.hpp"

namespace genrekit::learn {
namespace {

/// The exponentials of a row's scores and, for each class, the sum over the other classes.
class ExponentialSums {
 public:
  explicit ExponentialSums(std::span<const float> scores)
      : top_class_(argmax(scores)), max_score_(std::isfinite(scores[top_class_]) ? scores[top_class_] : 0) {
    for (std::size_t label = 0; label < scores.size(); ++label) {
      exponentials_.push_back(std::exp(scores[label] - max_score_));
      if (label != top_class_) others_sum_ += exponentials_.back();
    }
  }

  [[nodiscard]] std::size_t top_class() const { return top_class_; }
  [[nodiscard]] double get_exponential(std::size_t label) const { return exponentials_[label]; }
  [[nodiscard]] double sum_others(std::size_t label) const {
    return label == top_class_ ? others_sum_ : others_sum_ - exponentials_[label] + 1;
  }
  [[nodiscard]] float log_sum_others(std::size_t label) const {
    return max_score_ + std::log(static_cast<float>(sum_others(label)));
  }

 private:
  std::size_t top_class_;
  float max_score_;
  Vector exponentials_;
  double others_sum_ = 1e-12;  // Keeps the odds finite if there is only one class.
};

LinkFunction::Loss compute_softmax_loss(Matrix& scores, const Matrix& targets) {
  Matrix predicted = softmax(scores);
  LinkFunction::Loss loss;
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    const auto logits = scores.row(row);
    const auto top_class = argmax(logits);
    loss.cross_entropy += logits[top_class] - std::log(predicted(row, top_class));
    for (std::size_t label = 0; label < logits.size(); ++label) {
      if (logits[label] != negative_infinity) loss.cross_entropy -= targets(row, label) * logits[label];
    }
  }
  add_scaled(predicted.values(), -1, targets.values());
  scores = std::move(predicted);
  return loss;
}

}  // namespace

Matrix LinkFunction::compute_probabilities(Matrix scores) const {
  if (label_mode == LabelMode::single_label) return softmax(std::move(scores));
  for (std::size_t row = 0; row < scores.rows(); ++row) {
    const auto logits = scores.row(row);
    const ExponentialSums sums(logits);
    for (std::size_t label = 0; label < logits.size(); ++label)
      logits[label] = 1 / (1 + std::exp(coupling * sums.log_sum_others(label) - offset - logits[label]));
  }
  return scores;
}

LinkFunction::Loss LinkFunction::compute_loss(Matrix& scores, const Matrix& targets) const {
  if (label_mode == LabelMode::single_label) return compute_softmax_loss(scores, targets);
  Loss loss;
  for (std::size_t row = 0; row < scores.rows(); ++row) {
    const auto logits = scores.row(row);
    const ExponentialSums sums(logits);
    double shared_gradient = 0;  // Excludes the top class, whose term could swamp the others.
    for (std::size_t label = 0; label < logits.size(); ++label) {
      if (logits[label] == negative_infinity) {
        logits[label] = 0;
        continue;
      }
      const float log_others = sums.log_sum_others(label);
      const float logit = logits[label] + offset - coupling * log_others;
      const float minor_odds = std::exp(-std::abs(logit));
      loss.cross_entropy += std::max(logit, 0.0F) + std::log(1 + minor_odds) - targets(row, label) * logit;
      logits[label] = (logit > 0 ? 1 : minor_odds) / (1 + minor_odds) - targets(row, label);
      loss.coupling_gradient -= logits[label] * log_others;
      loss.offset_gradient += logits[label];
      if (label != sums.top_class()) shared_gradient += logits[label] / sums.sum_others(label);
    }
    const double top_gradient = logits[sums.top_class()] / sums.sum_others(sums.top_class());
    for (std::size_t label = 0; label < logits.size(); ++label) {
      const double others_gradient =
          label == sums.top_class() ? shared_gradient
                                    : shared_gradient + top_gradient - logits[label] / sums.sum_others(label);
      logits[label] -= static_cast<float>(coupling * sums.get_exponential(label) * others_gradient);
    }
  }
  return loss;
}

}  // namespace genrekit::learn
