#pragma once

#include "model/model.hpp"

namespace genrekit::model {

/// Represents a song as named values that can be perturbed one by one and passed to a model, which must
/// outlive this object. A vector is unchanged; frames and Gaussians become each column's mean and deviation;
/// transition counts become the model's transition matrix. Other tokens have no values.
class FeatureValues {
 public:
  explicit FeatureValues(const Model& model);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Vector compute_values(const learn::Row& song) const;

  /// True if the values are the model's entire input, so that `predict` ignores `song`.
  [[nodiscard]] bool is_complete() const {
    return type_ == FeatureType::vector || type_ == FeatureType::tokens;
  }

  /// Returns the probabilities for `song` with its values replaced by each row of `variants`.
  [[nodiscard]] Matrix predict(const learn::Row& song, const Matrix& variants) const;

 private:
  FeatureType type_;
  std::vector<std::string> names_;
  learn::FittedTransform transitions_;
  learn::FittedClassifier classifier_;  ///< The steps after `transitions_`.
};

}  // namespace genrekit::model
