#include "features/sets/registry.hpp"
#include "midi/rhythm/markov_chain.hpp"
#include "midi/rhythm/network.hpp"

namespace genrekit::features {
namespace {

ExtractorPlan prepare_rhythm_transitions(const Options& options) {
  const midi::MarkovChainSettings settings{.order = options.get_integer("order"),
                                           .intensity = options.get_flag("intensity"),
                                           .instruments = options.get_flag("instruments")};
  return {{},
          [settings](MusicReader& file) { return midi::count_rhythm_transitions(file.score(), settings); }};
}

ExtractorPlan prepare_rhythm_matrix(const Options& /*options*/) {
  std::vector<std::string> columns;
  for (const midi::RhythmValue& from : midi::get_rhythm_values()) {
    for (const midi::RhythmValue& to : midi::get_rhythm_values())
      columns.push_back(from.name() + '>' + to.name());
  }
  return {columns, [](MusicReader& file) {
            midi::RhythmNetwork network;
            network.add(midi::count_rhythm_transitions(file.score()));
            return network.get_transition_matrix();
          }};
}

}  // namespace

void add_rhythm_features(std::vector<FeatureSet>& sets) {
  sets.push_back({"rhythm-network",
                  Modality::midi,
                  FeatureType::vector,
                  1,
                  "How likely each note value of the drums is to follow each other",
                  {},
                  prepare_rhythm_matrix});
  sets.push_back(
      {"rhythm-transitions",
       Modality::midi,
       FeatureType::tokens,
       1,
       "Counts of the drums' note-value transitions, for the transform `transitions`",
       {Option::make_integer("order", 1, {1, 3}, "How many strokes a transition looks back"),
        Option::make_flag("intensity", "false", "Tell soft, even and accented strokes apart"),
        Option::make_flag("instruments", "false", "Tell kick, snare, cymbal and percussion strokes apart")},
       prepare_rhythm_transitions});
}

}  // namespace genrekit::features
