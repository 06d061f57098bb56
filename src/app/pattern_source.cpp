#include "app/pattern_source.hpp"

#include <set>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "dataset/input_songs.hpp"
#include "features/sets/patterns.hpp"
#include "model/model_file.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {

PatternConfig resolve_pattern_source(const PatternSource& source) {
  const std::string set_name = "patterns";
  const features::FeatureSet& features = features::get_feature_set(set_name, features::Modality::midi);
  if (source.model.empty()) {
    features::require_known_settings(source.settings, features.options);
    return {features::make_discovery_settings(features::Options(features.options, source.settings)), {}};
  }
  if (!source.settings.empty())
    throw UsageError("--model and --set cannot be combined, because a model fixes its own settings");
  model::Model model =
      source.loaded_model != nullptr ? *source.loaded_model : model::load_model(source.model);
  const features::Extractor& extractor = model.feature_union.extractors().front();
  if (extractor.set != &features) {
    throw Error("{}: does not use patterns; train one with --method patterns", source.model.string());
  }
  return {features::make_discovery_settings(extractor.options), std::move(model)};
}

void for_each_score(const std::vector<Path>& paths, const Context& context,
                    const std::function<OrderedCallback(const Path&, const midi::Score&)>& process,
                    const std::function<void(const Path&, const features::Analysis&)>& on_failure) {
  const std::set<Path> explicit_paths(paths.begin(), paths.end());
  const std::vector<dataset::Song> files = dataset::list_input_songs({paths}, context);
  ProgressCounter progress(context, "Searching", files.size());
  std::atomic<std::size_t> skipped_count = 0;
  parallel_in_order(files.size(), 1, [&](std::size_t index, std::size_t /*count*/) -> OrderedCallback {
    const Path& path = files[index].path;
    features::Analysis outcome;
    OrderedCallback callback = [] {};
    try {
      features::MusicReader file(path);
      outcome.warnings = file.warnings();
      if (file.modality() == features::Modality::midi) {
        callback = process(path, file.score());
      } else if (explicit_paths.contains(path) || storage::get_extension(path).starts_with(".mid")) {
        throw Error("is not MIDI, which pattern discovery requires");
      } else {
        ++skipped_count;
      }
      outcome.status = Status::ok;
    } catch (const NoPrediction& rejection) {
      outcome.status = rejection.status();
      outcome.message = rejection.what();
    } catch (const std::runtime_error& error) {
      outcome.message = error.what();
    }
    progress.advance();
    return [&, outcome = std::move(outcome), callback = std::move(callback)] {
      features::report_problems(path, outcome, context.reporter);
      outcome.status == Status::ok ? callback() : on_failure(path, outcome);
    };
  });
  if (skipped_count > 0)
    context.reporter.report_warning("skipped " + format_count(skipped_count, "audio file"));
}

}  // namespace genrekit::app
