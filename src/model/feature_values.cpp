#include "model/feature_values.hpp"

#include <cmath>

#include "learn/pipeline.hpp"
#include "learn/transforms/vectorize.hpp"

namespace genrekit::model {
namespace {

/// Shifts and scales each column from the `current` means and deviations to the `target` ones. Correlations
/// are preserved.
Features rescale_columns(Features song, std::span<const float> current, std::span<const float> target) {
  const std::size_t columns = current.size() / 2;
  Vector scales(columns);
  for (std::size_t j = 0; j < columns; ++j)
    scales[j] = current[columns + j] > 0 ? target[columns + j] / current[columns + j] : 1;
  if (auto* frames = std::get_if<Frames>(&song)) {
    for (std::size_t i = 0; i < frames->values.rows(); ++i) {
      for (std::size_t j = 0; j < columns; ++j)
        frames->values(i, j) = (frames->values(i, j) - current[j]) * scales[j] + target[j];
    }
    return song;
  }
  auto& [mean, covariance] = std::get<Gaussian>(song);
  for (std::size_t i = 0; i < columns; ++i) {
    mean[i] = target[i];
    for (std::size_t j = 0; j < columns; ++j) covariance(i, j) *= scales[i] * scales[j];
  }
  return song;
}

}  // namespace

FeatureValues::FeatureValues(const Model& model)
    : type_(model.feature_union.feature_type()), classifier_(model.classifier) {
  const auto& steps = model.classifier->transforms();
  if (type_ == FeatureType::vector) {
    names_ = model.feature_union.columns();
  } else if (type_ != FeatureType::tokens) {
    for (const char* suffix : {"_mean", "_deviation"}) {
      for (const std::string& column : model.feature_union.columns()) names_.push_back(column + suffix);
    }
  } else if (!steps.empty() && steps.front()->output_type() == FeatureType::vector) {
    transitions_ = steps.front();
    names_ = transitions_->get_output_columns({});
    classifier_ = std::make_shared<const learn::Pipeline>(
        std::vector(steps.begin() + 1, steps.end()),
        learn::FittedClassifier(model.classifier, &model.classifier->final_estimator()));
  }
}

Vector FeatureValues::compute_values(const learn::Row& song) const {
  if (type_ == FeatureType::tokens)
    return transitions_ ? std::get<Vector>(*transitions_->apply({song}).front()) : Vector();
  if (type_ != FeatureType::gaussian) return std::get<Vector>(*learn::to_vectors({song}).front());
  const auto& [mean, covariance] = std::get<Gaussian>(*song);
  Vector values = mean;
  for (std::size_t j = 0; j < mean.size(); ++j) values.push_back(std::sqrt(covariance(j, j)));
  return values;
}

Matrix FeatureValues::predict(const learn::Row& song, const Matrix& variants) const {
  if (is_complete()) return classifier_->predict(learn::unstack_rows(variants));
  const Vector current = compute_values(song);
  learn::Rows rows;
  for (std::size_t i = 0; i < variants.rows(); ++i)
    rows.push_back(learn::make_row(rescale_columns(*song, current, variants.row(i))));
  return classifier_->predict(rows);
}

}  // namespace genrekit::model
