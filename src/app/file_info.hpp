#pragma once

#include <variant>

#include "audio/io/probe.hpp"
#include "explain/explanation.hpp"
#include "midi/score.hpp"

namespace genrekit::app {

using FileContents = std::variant<model::Model, audio::StreamProperties, midi::Score>;

/// Calls `on_result` for each readable model or music file, or for the bundled models if `paths` is empty.
void inspect_files(const std::vector<Path>& paths, const Context& context,
                   const std::function<void(const Path&, const FileContents&)>& on_result);

/// Throws Error unless the model's final estimator is a single decision tree.
explain::StepTree load_decision_tree(const Path& model_path);

}  // namespace genrekit::app
