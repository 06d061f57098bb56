#pragma once

// Extracts the features that a user selects by name or through a model.

#include "model/model.hpp"

namespace genrekit::app {

/// Returns the modality that the feature names require, or else that of the first readable file.
features::Modality infer_modality(const std::vector<std::string>& names, const InputList& inputs);

/// Flatten a Gaussian to its mean followed by its row-major covariance, and name those values.
Vector flatten_gaussian(const Gaussian& gaussian);
std::vector<std::string> flatten_column_names(FeatureType feature_type,
                                              const std::vector<std::string>& columns);

class FeatureSource {
 public:
  /// Empty `names` selects `auto`. Throws UsageError for a setting that no selected feature set has.
  FeatureSource(const std::vector<std::string>& names, features::Modality modality,
                const features::Settings& settings);

  explicit FeatureSource(features::FeatureUnion feature_union) : feature_union_(std::move(feature_union)) {}

  /// Produces the input columns of the model's final estimator.
  explicit FeatureSource(const model::Model& model);

  [[nodiscard]] const features::FeatureUnion& feature_union() const { return feature_union_; }

  /// Empty for tokens without a fitted vocabulary.
  [[nodiscard]] std::vector<std::string> columns() const;

  /// Runs in parallel, and calls `on_result` for each file in input order.
  void extract_each(const InputList& inputs, const Context& context,
                    const std::function<void(std::size_t index, const features::Analysis&)>& on_result) const;

 private:
  features::FeatureUnion feature_union_;
  learn::FittedClassifier classifier_;  ///< Null without a model.
};

}  // namespace genrekit::app
