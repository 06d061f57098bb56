#include "app/feature_source.hpp"

#include <algorithm>

namespace genrekit::app {

features::Modality infer_modality(const std::vector<std::string>& names, const InputList& inputs) {
  for (const std::string& name : names) {
    if (const auto modalities = features::get_supported_modalities(name); modalities.size() == 1)
      return modalities.front();
  }
  for (const Input& input : inputs) {
    try {
      return features::MusicReader(input).modality();
    } catch (const Error&) {
      continue;  // The error is reported when the file is analyzed.
    }
  }
  return features::Modality::audio;
}

Vector flatten_gaussian(const Gaussian& gaussian) {
  Vector row = gaussian.mean;
  row.insert(row.end(), gaussian.covariance.values().begin(), gaussian.covariance.values().end());
  return row;
}

std::vector<std::string> flatten_column_names(FeatureType feature_type,
                                              const std::vector<std::string>& columns) {
  if (feature_type != FeatureType::gaussian) return columns;
  std::vector<std::string> names;
  names.reserve(columns.size() * (columns.size() + 1));
  for (const std::string& column : columns) names.push_back("mean." + column);
  for (const std::string& row : columns) {
    for (const std::string& column : columns) names.push_back(std::format("covariance.{}.{}", row, column));
  }
  return names;
}

FeatureSource::FeatureSource(const std::vector<std::string>& names, features::Modality modality,
                             const features::Settings& settings)
    : feature_union_(names.empty() ? std::vector<std::string>{"auto"} : names, modality, settings) {
  std::vector<features::OptionList> options;
  for (const features::Extractor& extractor : feature_union_.extractors())
    options.push_back(extractor.set->options);
  features::require_known_settings(settings, features::merge_options(options));
}

FeatureSource::FeatureSource(const model::Model& model)
    : feature_union_(model.feature_union), classifier_(model.classifier) {}

std::vector<std::string> FeatureSource::columns() const {
  return classifier_ ? classifier_->transform_columns(feature_union_.columns()) : feature_union_.columns();
}

void FeatureSource::extract_each(
    const InputList& inputs, const Context& context,
    const std::function<void(std::size_t, const features::Analysis&)>& on_result) const {
  const std::size_t batch_size =
      feature_union_.feature_type() == FeatureType::vector ? features::default_batch_size : 1;
  features::analyze_in_order(inputs, features::make_feature_selector(feature_union_), context, batch_size,
                             [&](std::size_t first, std::vector<features::Analysis> batch) {
                               for (features::Analysis& analysis : batch) {
                                 if (classifier_ && analysis.features)
                                   analysis.features = classifier_->transform({analysis.features}).front();
                               }
                               return [&, first, batch = std::move(batch)] {
                                 for (std::size_t i = 0; i < batch.size(); ++i)
                                   on_result(first + i, batch[i]);
                               };
                             });
}

}  // namespace genrekit::app
