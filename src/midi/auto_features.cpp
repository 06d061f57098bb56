#include "midi/auto_features.hpp"

#include "core/error.hpp"
#include "midi/auto/families.hpp"

namespace genrekit::midi {
namespace {

Vector write_auto_features(const Score& score, std::vector<std::string>* names) {
  const AnalyzedScore analyzed(score);
  FeatureWriter writer(names);
  for (const auto extract :
       {extract_instrument_features, extract_drum_features, extract_rhythm_features, extract_melody_features,
        extract_bass_features, extract_harmony_features, extract_loop_features, extract_texture_features,
        extract_dynamics_features, extract_sonority_features, extract_motion_features,
        extract_arrangement_features, extract_drum_timing_features, extract_structure_features})
    extract(analyzed, writer);
  return writer.values();
}

}  // namespace

Vector extract_auto_features(const Score& score) {
  constexpr std::size_t min_note_count = 3;
  if (score.notes.empty()) throw NoPrediction(Status::silent, "has no notes");
  if (score.notes.size() < min_note_count)
    throw NoPrediction(Status::too_short, "has too few notes: {}, and at least {} are needed",
                       score.notes.size(), min_note_count);
  if (score.notes.front().start == score.notes.back().start)
    throw NoPrediction(Status::too_short,
                       "is a single chord: all {} notes start together, and at least 2 onsets are needed",
                       score.notes.size());
  return write_auto_features(score, nullptr);
}

const std::vector<std::string>& get_auto_columns() {
  static const std::vector<std::string> columns = [] {
    Score minimal_score;
    minimal_score.notes.push_back({.velocity = 1});
    std::vector<std::string> names;
    write_auto_features(minimal_score, &names);
    return names;
  }();
  return columns;
}

}  // namespace genrekit::midi
