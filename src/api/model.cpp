#include "api/genrekit/model.hpp"

#include <mutex>
#include <ranges>

#include "app/models.hpp"
#include "app/train.hpp"
#include "model/model_file.hpp"
#include "storage/cache.hpp"

namespace genrekit {
namespace {

/// The reporter and the cache of one call.
class CallScope final : public ProgressReporter {
 public:
  explicit CallScope(const RunOptions& options) : options_(options) {
    if (options.use_cache) cache_.emplace(storage::get_default_cache_directory(), *this);
  }

  Context make_context(std::uint64_t seed = 0) {
    return {.reporter = *this, .cache = cache_ ? &*cache_ : nullptr, .seed = seed};
  }

  void report_progress(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) override {}

  void report_warning(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    if (options_.on_warning) options_.on_warning(message);
  }

  void report_repair(const Path& path, std::string_view repair) override { report_failure(path, repair); }

  void report_failure(const Path& path, std::string_view cause) override {
    report_warning(std::format("{}: {}", path.string(), cause));
  }

 private:
  const RunOptions& options_;
  std::mutex mutex_;
  std::optional<storage::Cache> cache_;
};

std::vector<GenreProbability> convert_genres(const std::vector<model::RankedGenre>& genres) {
  return genres | std::views::transform([](const model::RankedGenre& genre) {
           return GenreProbability{
               .label = genre.label, .probability = genre.probability, .chosen = genre.chosen};
         }) |
         std::ranges::to<std::vector>();
}

std::vector<Prediction> collect_predictions(const std::vector<Path>& files,
                                            const model::ModelSelector& select_model,
                                            const RunOptions& options) {
  CallScope scope(options);
  std::vector<Prediction> predictions;
  model::predict_files(files, select_model, scope.make_context(), [&](const model::Prediction& prediction) {
    predictions.push_back({.path = prediction.path,
                           .status = std::string(to_string(prediction.status)),
                           .message = prediction.message,
                           .warnings = prediction.warnings,
                           .genres = convert_genres(prediction.genres),
                           .subgenres = convert_genres(prediction.subgenres)});
  });
  return predictions;
}

}  // namespace

struct Model::Implementation {
  model::Model model;
};

Model::Model(Implementation implementation)
    : implementation_(std::make_shared<const Implementation>(std::move(implementation))) {}

Model Model::load(const Path& file) { return Model(Implementation{model::load_model(file)}); }

Model Model::train(const Path& source, const TrainOptions& options, const RunOptions& run_options) {
  CallScope scope(run_options);
  const app::TrainRequest request{
      .data = {.source = {.path = source}}, .method = options.method, .settings = options.settings};
  return Model(Implementation{app::run_training(request, scope.make_context(options.seed))});
}

void Model::save(const Path& file) const { app::save_model(implementation_->model, {.path = file}); }

const std::vector<std::string>& Model::genres() const { return implementation_->model.genres; }

std::vector<Prediction> Model::predict(const std::vector<Path>& files, const RunOptions& run_options) const {
  return collect_predictions(files, model::make_model_selector(implementation_->model), run_options);
}

std::vector<Prediction> predict(const std::vector<Path>& files, const RunOptions& run_options) {
  return collect_predictions(files, app::open_models({}), run_options);
}

}  // namespace genrekit
