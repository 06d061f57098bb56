#include "audio/encoder_input.hpp"
#include "audio/mfcc.hpp"
#include "core/neural_module.hpp"
#include "features/sets/registry.hpp"

namespace genrekit::features {
namespace {

ExtractorPlan prepare_network_input(const Options& options) {
  const bool cepstral = options.get_text("input") == "mfcc";
  const std::size_t count =
      cepstral ? audio::get_librosa_mfcc_settings().coefficient_count : options.get_integer("bands");
  std::vector<std::string> columns;
  columns.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    columns.push_back(std::format("{}.{}", options.get_text("input"), i));
  return {columns,
          [=](MusicReader& file) {
            return cepstral ? audio::compute_network_mfcc(file.input(), file.warnings())
                            : audio::compute_network_log_mel(file.input(), count, file.warnings());
          },
          // A build without LibTorch fails here, before a whole collection is analyzed.
          [](ProgressReporter& /*listener*/) { neural::require_module(); }};
}

}  // namespace

void add_network_input_features(std::vector<FeatureSet>& sets) {
  sets.push_back({"network-input",
                  Modality::audio,
                  FeatureType::frames,
                  1,
                  "MFCCs or mel bands by librosa's conventions, without silent frames",
                  {Option::make_choice("input", {"mfcc", "log-mel"}, "13 MFCCs, or mel bands in decibels"),
                   Option::make_integer("bands", 64, {8, 128}, "How many, for log-mel")},
                  prepare_network_input});
}

}  // namespace genrekit::features
