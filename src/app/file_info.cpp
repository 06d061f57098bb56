#include "app/file_info.hpp"

#include "model/model_file.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {
namespace {

FileContents read_contents(const Path& path) {
  if (model::is_model_file(path)) return model::read_model(path);
  const features::MusicReader file(path);
  if (file.modality() == features::Modality::midi) return file.score();
  return audio::probe_stream(path);
}

}  // namespace

void inspect_files(const std::vector<Path>& paths, const Context& context,
                   const std::function<void(const Path&, const FileContents&)>& on_result) {
  if (paths.empty()) {
    on_result("bundled audio model", model::get_bundled_model(features::Modality::audio));
    return on_result("bundled MIDI model", model::get_bundled_model(features::Modality::midi));
  }
  for (const Path& path : storage::find_music_files(paths, context.reporter)) {
    std::optional<FileContents> contents;
    try {
      contents = read_contents(path);
    } catch (const Error& error) {
      context.reporter.report_failure(path, error.what());
    }
    if (contents) on_result(path, *contents);
  }
}

explain::StepTree load_decision_tree(const Path& model_path) {
  const model::Model model = model::load_model(model_path);
  learn::DisplayNames names{model.classifier->transform_columns(model.feature_union.columns()), model.genres};
  const auto* tree = model.classifier->find_estimator<learn::DecisionTree>();
  if (tree == nullptr) {
    throw Error(
        "{}: the final estimator is not a single tree, so --svg cannot draw it; run `info` without --svg",
        model_path.string());
  }
  return {.parent_genre = {}, .tree = {model.classifier, tree}, .names = std::move(names)};
}

}  // namespace genrekit::app
