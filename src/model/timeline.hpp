#pragma once

// Predicts genre over time, for a DJ mix or any other long song.

#include "model/prediction.hpp"

namespace genrekit::model {

struct Section {
  Seconds start;
  Seconds end;
  Prediction prediction;  ///< For this section alone, without path and warnings.
};

/// Returns contiguous sections from 0 to the end of `input`. Runs on all threads, through the cache. Throws
/// Error, without the path, if `input` cannot be read or `select_model` rejects its modality.
std::vector<Section> predict_timeline(const Input& input, const ModelSelector& select_model,
                                      const Context& context);

/// Calls `on_result` with each input's prediction and sections, in order. An unreadable input has no
/// sections.
void predict_file_timelines(
    const InputList& inputs, const ModelSelector& select_model, const Context& context,
    const std::function<void(const Prediction&, const std::vector<Section>&)>& on_result);

}  // namespace genrekit::model
