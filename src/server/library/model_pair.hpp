#pragma once

#include <array>

#include "app/models.hpp"

namespace genrekit::server {

/// One audio model and one MIDI model. Copies share ownership of the models.
class ModelPair {
 public:
  /// Uses the bundled models. A `precision` of 0 keeps each model's stored precision.
  explicit ModelPair(double precision);

  /// Replaces the model of the file's modality, and returns that modality. The file is read only once.
  features::Modality load(const Path& file);

  const model::Model& operator()(features::Modality kind) const { return slot(kind).open(kind); }

  [[nodiscard]] double precision() const { return precision_; }

  /// Returns an empty path for a bundled model.
  [[nodiscard]] const Path& file(features::Modality kind) const { return slot(kind).file; }

 private:
  struct Slot {
    model::ModelSelector open;
    Path file{};
  };

  [[nodiscard]] const Slot& slot(features::Modality kind) const {
    return slots_.at(static_cast<std::size_t>(kind));
  }

  double precision_;
  std::array<Slot, 2> slots_;
};

}  // namespace genrekit::server
