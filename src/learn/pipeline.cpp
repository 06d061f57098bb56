#include "learn/pipeline.hpp"

#include "core/error.hpp"

namespace genrekit::learn {

Rows Classifier::transform(Rows rows) const {
  for (const auto& step : transforms()) rows = step->apply(rows);
  return rows;
}

std::vector<std::string> Classifier::transform_columns(std::vector<std::string> columns) const {
  for (const auto& step : transforms()) columns = step->get_output_columns(columns);
  return columns;
}

Matrix Pipeline::predict(const Rows& rows) const { return classifier_->predict(transform(rows)); }

void Pipeline::save(Writer& writer) const {
  writer.write(transforms_.size());
  for (const auto& step : transforms_) save_step(writer, *step);
  save_step(writer, *classifier_);
}

std::vector<std::string> Pipeline::describe(const DisplayNames& names) const {
  std::vector<std::string> lines;
  DisplayNames current = names;
  for (const auto& step : transforms_) {
    lines.append_range(step->describe(current));
    current.columns = step->get_output_columns(current.columns);
  }
  lines.append_range(classifier_->describe(current));
  return lines;
}

Estimator make_pipeline(std::vector<Transformer> transformers, Estimator estimator) {
  for (std::size_t i = 0; i < transformers.size(); ++i) {
    const bool is_last = i + 1 == transformers.size();
    const FeatureType next_input_type = is_last ? estimator.input_type : transformers[i + 1].input_type;
    if (transformers[i].output_type != next_input_type) {
      throw UsageError("{} gives {} features, but {} takes {} features", transformers[i].name,
                       to_string(transformers[i].output_type),
                       is_last ? estimator.name : transformers[i + 1].name, to_string(next_input_type));
    }
  }
  Estimator result{estimator.name, estimator.input_type, {}};
  if (!transformers.empty()) result = {transformers.front().name, transformers.front().input_type, {}};
  result.fit = [transformers = std::move(transformers),
                estimator = std::move(estimator)](TrainingSet training) {
    std::vector<FittedTransform> fitted;
    for (const Transformer& transformer : transformers) {
      fitted.push_back(transformer.fit(training));
      training.rows = fitted.back()->apply(training.rows);
    }
    return std::make_shared<const Pipeline>(std::move(fitted), estimator.fit(training));
  };
  return result;
}

FittedClassifier load_pipeline(Reader& reader) {
  std::vector<FittedTransform> transforms;
  for (auto count = reader.read<std::size_t>(); count > 0; --count)
    transforms.push_back(load_transform(reader));
  return std::make_shared<const Pipeline>(std::move(transforms), load_classifier(reader));
}

}  // namespace genrekit::learn
