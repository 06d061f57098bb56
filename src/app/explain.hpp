#pragma once

#include <variant>

#include "app/models.hpp"
#include "audio/overview.hpp"
#include "dataset/input_songs.hpp"
#include "explain/explanation.hpp"

namespace genrekit::app {

struct ExplainRequest {
  dataset::SongPaths inputs;  ///< Songs to explain; or, to explain a model, labeled songs or nothing.
  Path model;                 ///< Empty for the bundled models.
  std::string genre;          ///< Empty for a song's top genre, or all genres of a model.
  std::size_t top = 8;        ///< Maximum positive attributions; half as many negative ones are listed.
};

/// Whether the inputs are files rather than directories or tables. Throws UsageError for a mixture.
bool is_song_request(const ExplainRequest& request);

/// Returns one explanation for each file.
std::vector<explain::SongExplanation> explain_songs(const ExplainRequest& request, const Context& context);

/// Explains `inputs` with the models of `model_for`, ignoring the request's inputs and model.
std::vector<explain::SongExplanation> explain_songs(const InputList& inputs, const ExplainRequest& request,
                                                    const model::ModelSelector& model_for,
                                                    const Context& context);

/// The spectrogram of an audio file or the notes of a MIDI file, for a figure.
std::variant<audio::SpectrogramOverview, midi::Score> load_overview(const Path& path);

/// Returns one explanation for each model. If the request has inputs, the statistics are computed from those
/// songs instead of the training songs.
std::vector<explain::ModelExplanation> explain_models(const ExplainRequest& request, const Context& context);

}  // namespace genrekit::app
