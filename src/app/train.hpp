#pragma once

#include "dataset/load_dataset.hpp"
#include "model/model.hpp"
#include "storage/output_file.hpp"

namespace genrekit::app {

struct TrainRequest {
  dataset::DatasetRequest data;
  std::string method = "auto";
  features::Settings settings;
  double precision = 0;   ///< Target precision of `ok` predictions; 0 for the default.
  Path output;            ///< Empty to save nothing.
  bool no_names = false;  ///< Omit the songs' file names from the model.
  bool force = false;     ///< See `OutputFile::force`.
};

/// Replaces only a model file, unless `force` is set.
void save_model(const model::Model& model, const storage::OutputFile& output);

/// Fits on every song whose split is not `test`, and saves the model.
model::Model run_training(const TrainRequest& request, const Context& context);

/// Trains on `listed` instead of reading the source of `request.data`.
model::Model run_training(std::vector<dataset::Song> listed, const TrainRequest& request,
                          const Context& context);

}  // namespace genrekit::app
