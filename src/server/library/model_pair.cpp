#include "server/library/model_pair.hpp"

#include "model/model_file.hpp"

namespace genrekit::server {

ModelPair::ModelPair(double precision) : precision_(precision) {
  app::ModelSelection bundled;
  bundled.precision = precision;
  slots_.fill({app::open_models(bundled)});
  if (precision == 0) return;
  // Load the models now, so that an unsupported precision fails at startup instead of on each request.
  for (const features::Modality kind : {features::Modality::audio, features::Modality::midi}) (*this)(kind);
}

features::Modality ModelPair::load(const Path& file) {
  const auto model = std::make_shared<const model::Model>(model::load_model(file).with_precision(precision_));
  const features::Modality kind = model->feature_union.modality();
  slots_.at(static_cast<std::size_t>(kind)) = {
      [model](features::Modality /*kind*/) -> const model::Model& { return *model; }, absolute(file)};
  return kind;
}

}  // namespace genrekit::server
