#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

/// A sequence of fitted transforms followed by a classifier.
class Pipeline final : public Classifier {
 public:
  Pipeline(std::vector<FittedTransform> transforms, FittedClassifier classifier)
      : transforms_(std::move(transforms)), classifier_(std::move(classifier)) {}

  [[nodiscard]] const std::vector<FittedTransform>& transforms() const override { return transforms_; }
  [[nodiscard]] const Classifier& final_estimator() const override { return *classifier_; }

  [[nodiscard]] Matrix predict(const Rows& rows) const override;
  [[nodiscard]] std::string_view type() const override { return "chain"; }
  void save(Writer& writer) const override;
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override;

 private:
  std::vector<FittedTransform> transforms_;
  FittedClassifier classifier_;
};

/// Returns an estimator that fits each step on the output of the previous one. Throws UsageError immediately
/// if the feature types of adjacent steps differ.
Estimator make_pipeline(std::vector<Transformer> transformers, Estimator estimator);

FittedClassifier load_pipeline(Reader& reader);

}  // namespace genrekit::learn
