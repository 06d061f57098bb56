#include "features/sets/registry.hpp"
#include "learn/training_set.hpp"
#include "midi/two_step/features.hpp"

namespace genrekit::features {
namespace {

ExtractorPlan prepare_two_step(const Options& options) {
  const auto frequency = options.get_text("frequency") == "shares" ? midi::FrequencyMode::fractions
                                                                   : midi::FrequencyMode::counts;
  const std::vector<std::string>& columns = midi::get_two_step_columns();
  learn::Indices column_indices = learn::make_index_range(columns.size());
  if (const std::string& group = options.get_text("group"); group != "all")
    std::erase_if(column_indices, [&](std::size_t column) { return !columns[column].starts_with(group); });
  return {learn::select_items(columns, column_indices), [frequency, column_indices](MusicReader& file) {
            return learn::select_items(midi::extract_two_step_features(file.score(), frequency),
                                       column_indices);
          }};
}

}  // namespace

void add_two_step_features(std::vector<FeatureSet>& sets) {
  sets.push_back({"two-step",
                  Modality::midi,
                  FeatureType::vector,
                  1,
                  "104 measures of pitch, intervals, chords, note values and entropy",
                  {Option::make_choice("group", {"all", "pitch", "interval", "chord", "rhythm", "entropy"},
                                       "Use only one group of the 104 features"),
                   Option::make_choice(
                       "frequency", {"counts", "shares"},
                       "Count pitches, intervals and chords, or take their shares, which ignore length")},
                  prepare_two_step});
}

}  // namespace genrekit::features
