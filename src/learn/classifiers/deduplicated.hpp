#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

/// A classifier that was fitted after removing duplicate rows.
class DeduplicatedClassifier final : public Classifier {
 public:
  DeduplicatedClassifier(std::size_t dropped, FittedClassifier inner)
      : dropped_count_(dropped), inner_(std::move(inner)) {}

  [[nodiscard]] std::size_t dropped_count() const { return dropped_count_; }
  [[nodiscard]] const Classifier& inner() const { return *inner_; }

  [[nodiscard]] Matrix predict(const Rows& rows) const override { return inner_->predict(rows); }
  [[nodiscard]] std::string_view type() const override { return "distinct-rows"; }
  void save(Writer& writer) const override;
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override;

 private:
  std::size_t dropped_count_;
  FittedClassifier inner_;
};

/// Wraps `estimator` so that it is fitted on only the first of each set of identical rows.
Estimator make_deduplicated(Estimator estimator);

FittedClassifier load_distinct_rows(Reader& reader);

}  // namespace genrekit::learn
