#include "app/train.hpp"

#include <ranges>

#include "app/feature_store.hpp"
#include "model/model_file.hpp"
#include "model/training_statistics.hpp"

namespace genrekit::app {
namespace {

/// Rejects an invalid request before any song is analyzed.
void validate_train_request(const TrainRequest& request) {
  model::validate_method_settings({request.method}, request.settings);
  const dataset::DataSource& source = request.data.source;
  storage::require_not_input(request.output, {source.path, source.aliases});
  storage::require_not_input(request.output, source.extra_playlists);
  storage::require_replaceable({request.output, request.force}, model::is_model_file);
}

std::shared_ptr<const model::TrainingStatistics> remove_song_names(model::TrainingStatistics statistics) {
  for (std::string& name : statistics.exemplar_names) name.clear();
  return std::make_shared<const model::TrainingStatistics>(std::move(statistics));
}

/// Takes the features from `store`, or from the files if it is null.
model::Model fit_and_save(std::vector<dataset::Song> listed, const TrainRequest& request,
                          const FeatureStore* store, const Context& context) {
  storage::require_not_input(
      request.output, listed | std::views::transform(&dataset::Song::path) | std::ranges::to<std::vector>());
  std::erase_if(listed, [](const dataset::Song& song) { return song.held_out; });
  if (listed.empty()) throw Error("every song's split is 'test', which leaves no training songs");
  auto [modality, songs] = store != nullptr ? store->load_dataset(std::move(listed), request.data, context)
                                            : dataset::load_dataset(std::move(listed), request.data, context);
  const model::PipelineSpec spec = model::make_pipeline_spec(request.method, modality, request.settings);
  const std::vector<features::Analysis> analyses =
      store != nullptr ? store->get_analyses(songs, spec.feature_union)
                       : dataset::analyze_songs(songs, spec.feature_union, context);
  model::Model model = model::train_model(std::move(songs), analyses, spec, context, request.precision);
  if (request.no_names) model.statistics = remove_song_names(*model.statistics);
  if (!request.output.empty()) save_model(model, {request.output, request.force});
  return model;
}

}  // namespace

void save_model(const model::Model& model, const storage::OutputFile& output) {
  storage::require_replaceable(output, model::is_model_file);
  write_file(output.path, model::encode_model(model));
}

model::Model run_training(const TrainRequest& request, const Context& context) {
  validate_train_request(request);
  return run_training(dataset::list_labeled_songs(request.data, context), request, context);
}

model::Model run_training(std::vector<dataset::Song> listed, const TrainRequest& request,
                          const Context& context) {
  validate_train_request(request);
  return fit_and_save(std::move(listed), request, nullptr, context);
}

model::Model run_training(const TrainRequest& request, const FeatureStore& store, const Context& context) {
  validate_train_request(request);
  return fit_and_save(dataset::list_labeled_songs(request.data, context), request, &store, context);
}

}  // namespace genrekit::app
