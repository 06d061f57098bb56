#pragma once

// One-vs-rest L2-regularized logistic regression with the objective of LIBLINEAR, where the bias is the
// weight of a constant feature.

#include "learn/classifiers/label_mode.hpp"

namespace genrekit::learn {

struct LogisticSettings {
  double cost = 1;           ///< Inverse regularization strength C.
  bool balanced = true;      ///< Gives positive and negative rows equal total weight.
  double tolerance = 0.005;  ///< The maximum relative error of the weight vector.
};

class LogisticRegression final : public Classifier {
 public:
  LogisticRegression(LabelMode label_mode, Matrix weights, Vector biases)
      : label_mode_(label_mode), weights_(std::move(weights)), biases_(std::move(biases)) {}

  /// Shape (columns, classes): the change in a class's log-odds per unit of a column.
  [[nodiscard]] const Matrix& weights() const { return weights_; }

  [[nodiscard]] Matrix predict(const Rows& rows) const override;
  [[nodiscard]] std::string_view type() const override { return "logistic"; }
  void save(Writer& writer) const override;
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override;

 private:
  LabelMode label_mode_;
  Matrix weights_;
  Vector biases_;  ///< -inf for a class without positive rows, +inf for one without negative rows.
};

Estimator make_dense_logistic(LogisticSettings settings = {});

/// Accepts tokens keyed by column index, the output of a vocabulary transform.
Estimator make_sparse_logistic(LogisticSettings settings = {});

FittedClassifier load_logistic(Reader& reader);

}  // namespace genrekit::learn
