// Every set of MIDI features, on whatever the reader accepts.

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "features/extractor.hpp"
#include "fuzz/midi_seeds.hpp"
#include "fuzz/target.hpp"
#include "midi/score.hpp"

namespace genrekit::fuzz {
namespace {

std::vector<features::Extractor> make_midi_extractors() {
  std::vector<features::Extractor> extractors;
  for (const features::FeatureSet& set : features::get_feature_sets()) {
    if (set.modality == features::Modality::midi)
      extractors.emplace_back(set.name, features::Modality::midi, features::Settings{});
  }
  extractors.emplace_back("patterns", features::Modality::midi,
                          features::Settings{{"preset", "sia-1"}, {"tracks", "separate"}});
  extractors.emplace_back("rhythm-transitions", features::Modality::midi,
                          features::Settings{{"order", "3"}, {"intensity", "true"}, {"instruments", "true"}});
  return extractors;
}

void check_features(const Features& features, const features::ExtractorPlan& extraction) {
  const auto* tokens = std::get_if<Tokens>(&features);
  const Vector& values = tokens != nullptr ? tokens->counts : std::get<Vector>(features);
  check_invariant(values.size() == (tokens != nullptr ? tokens->keys.size() : extraction.columns.size()),
                  "there is one value for each column");
  check_invariant(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
                  "values are finite");
}

}  // namespace

std::vector<std::string> make_seeds() { return make_midi_seeds(); }

void consume_input(std::string_view bytes) {
  static const std::vector<features::Extractor> extractors = make_midi_extractors();
  features::MusicReader file(Input("fuzz", std::make_shared<const std::string>(bytes)));
  if (file.modality() != features::Modality::midi) throw Error("is not MIDI");
  // Chords take time by the duration, up to a limit of hours, and a few bytes can last that long.
  const bool is_long = file.score().compute_duration() > Seconds(30);
  for (const features::Extractor& extractor : extractors) {
    if (is_long && extractor.set->name == "chords") continue;
    try {
      check_features(extractor.plan.extract(file), extractor.plan);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): one set's error must not skip the others.
    }
  }
}

}  // namespace genrekit::fuzz
