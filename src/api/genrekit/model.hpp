#pragma once

#include <memory>

#include "options.hpp"
#include "prediction.hpp"

namespace genrekit {

/// A fitted method. Copies share one immutable model, which threads may use concurrently. Functions throw
/// `std::runtime_error` with the message that the command line would print.
class Model {
 public:
  static Model load(const std::filesystem::path& file);

  /// Trains on a directory, a label table or a playlist, as `genrekit train` does.
  static Model train(const std::filesystem::path& source, const TrainOptions& options = {},
                     const RunOptions& run_options = {});

  /// Replaces an existing `file` only if it is a model file.
  void save(const std::filesystem::path& file) const;

  [[nodiscard]] const std::vector<std::string>& genres() const;

  /// Returns one prediction for each of `files`, in order. An unreadable file gets the status "error".
  [[nodiscard]] std::vector<Prediction> predict(const std::vector<std::filesystem::path>& files,
                                                const RunOptions& run_options = {}) const;

 private:
  struct Implementation;

  explicit Model(Implementation implementation);

  std::shared_ptr<const Implementation> implementation_;
};

/// As `Model::predict`, with the bundled audio or MIDI model for each file.
std::vector<Prediction> predict(const std::vector<std::filesystem::path>& files,
                                const RunOptions& run_options = {});

}  // namespace genrekit
