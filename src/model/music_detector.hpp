#pragma once

// Distinguishes music from speech, noise and tones, from features that the model already computes.

#include "features/feature_union.hpp"
#include "learn/training_set.hpp"

namespace genrekit::model {

struct MusicDetection {
  enum class Outcome : std::uint8_t { music, uncertain, not_music };

  Outcome outcome = Outcome::music;
  std::string sound_class;  ///< "speech", "noise" or "a tone"; empty for music.
};

/// Returns one result for each row. All are music if `feature_union` lacks the detector's input columns.
std::vector<MusicDetection> detect_music(const features::FeatureUnion& feature_union,
                                         const learn::Rows& rows);

}  // namespace genrekit::model
