#pragma once

// Settings and MIDI file iteration, shared by all modes of the `patterns` command.

#include <optional>

#include "midi/patterns/discovery.hpp"
#include "model/model.hpp"

namespace genrekit::app {

struct PatternSource {
  std::vector<Path> paths;  ///< Files, directories and label tables; audio in the last two is skipped.
  features::Settings settings;
  Path model;                                  ///< If set, this model's settings replace `settings`.
  const model::Model* loaded_model = nullptr;  ///< If set, is used instead of loading `model`.
};

struct PatternConfig {
  midi::patterns::DiscoverySettings settings;
  std::optional<model::Model> model;
};

/// Throws UsageError for invalid settings, and Error for a model that does not use patterns.
PatternConfig resolve_pattern_source(const PatternSource& source);

using OrderedCallback = std::function<void()>;

/// Calls `process` with each file's score on any thread. The callback that it returns, or `on_failure` if the
/// file cannot be read or `process` throws, runs serially in input order. Errors go to the progress reporter.
void for_each_score(const std::vector<Path>& paths, const Context& context,
                    const std::function<OrderedCallback(const Path&, const midi::Score&)>& process,
                    const std::function<void(const Path&, const features::Analysis&)>& on_failure);

}  // namespace genrekit::app
