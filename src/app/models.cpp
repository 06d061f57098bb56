#include "app/models.hpp"

#include <array>
#include <mutex>

#include "model/bundled.hpp"
#include "model/model_file.hpp"

namespace genrekit::app {
namespace {

/// Each model is decoded only when the first file of its modality needs it.
model::ModelSelector open_bundled_models(double precision) {
  struct Slot {
    std::mutex mutex;
    std::optional<model::Model> model;
  };
  return [precision, slots = std::make_shared<std::array<Slot, 2>>()](
             features::Modality modality) -> const model::Model& {
    Slot& slot = slots->at(static_cast<std::size_t>(modality));
    const std::scoped_lock lock(slot.mutex);
    return slot.model ? *slot.model
                      : slot.model.emplace(model::get_bundled_model(modality).with_precision(precision));
  };
}

}  // namespace

model::ModelSelector open_models(const ModelSelection& selection) {
  if (selection.method != "auto" && !selection.file.empty()) {
    throw UsageError("a model file stores its method, so give --model or --method, not both");
  }
  if (selection.method != "auto" && selection.method != "embedding") {
    throw UsageError(
        "only auto and embedding have bundled models; `train --method {}` makes a model for --model",
        model::get_method(selection.method).name);
  }
  if (selection.file.empty() && selection.method == "auto") return open_bundled_models(selection.precision);
  const model::Model model =
      selection.file.empty() ? model::load_bundled_embedding_model() : model::load_model(selection.file);
  return [owned = std::make_shared<const model::Model>(model.with_precision(selection.precision))](
             features::Modality modality) -> const model::Model& {
    return model::make_model_selector(*owned)(modality);
  };
}

}  // namespace genrekit::app
