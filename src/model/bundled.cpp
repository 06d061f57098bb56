// The bundled models are embedded in the executable, so it needs no data files.

#include "model/bundled.hpp"

#include "model/model_file.hpp"

asm(".pushsection .rodata\n"
    "genrekit_audio_model: .incbin \"" GENREKIT_MODELS
    "/audio.model\"\n"
    "genrekit_midi_model: .incbin \"" GENREKIT_MODELS
    "/midi.model\"\n"
    "genrekit_embedding_model: .incbin \"" GENREKIT_MODELS
    "/embedding.model\"\n"
    "genrekit_gate: .incbin \"" GENREKIT_MODELS
    "/gate.tsv\"\n"
    "genrekit_models_end:\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const char genrekit_audio_model[], genrekit_midi_model[],
    genrekit_embedding_model[], genrekit_gate[], genrekit_models_end[];
}

namespace genrekit::model {
namespace {

std::string_view make_view(const char* start, const char* end) {
  return {start, reinterpret_cast<std::uintptr_t>(end) - reinterpret_cast<std::uintptr_t>(start)};
}

}  // namespace

const Model& get_bundled_model(features::Modality kind) {
  if (kind == features::Modality::audio) {
    static const Model audio = decode_model(make_view(genrekit_audio_model, genrekit_midi_model));
    return audio;
  }
  static const Model midi = decode_model(make_view(genrekit_midi_model, genrekit_embedding_model));
  return midi;
}

Model load_bundled_embedding_model() {
  return decode_model(make_view(genrekit_embedding_model, genrekit_gate));
}

std::string_view get_bundled_detector_weights() { return make_view(genrekit_gate, genrekit_models_end); }

}  // namespace genrekit::model
