#include "audio/auto_features.hpp"
#include "features/sets/registry.hpp"
#include "midi/auto_features.hpp"

namespace genrekit::features {
namespace {

ExtractorPlan prepare_auto_audio(const Options& options) {
  const auto coverage =
      options.get_text("coverage") == "whole" ? audio::Coverage::full : audio::Coverage::excerpts;
  return {audio::get_auto_columns(), [coverage](MusicReader& file) {
            return audio::extract_auto_features(file.input(), coverage, file.warnings());
          }};
}

ExtractorPlan prepare_auto_midi(const Options& /*options*/) {
  return {midi::get_auto_columns(),
          [](MusicReader& file) { return midi::extract_auto_features(file.score()); }};
}

}  // namespace

void add_auto_features(std::vector<FeatureSet>& sets) {
  sets.push_back(
      {"auto",
       Modality::audio,
       FeatureType::vector,
       1,
       "Timbre, spectral shape, chroma, rhythm and modulation",
       {Option::make_choice("coverage", {"excerpts", "whole"}, "How much of a long audio track is heard")},
       prepare_auto_audio});
  sets.push_back({"auto",
                  Modality::midi,
                  FeatureType::vector,
                  2,
                  "Instruments, drums, rhythm, melody, bass, harmony, texture and dynamics",
                  {},
                  prepare_auto_midi});
}

}  // namespace genrekit::features
