#pragma once

#include "core/features.hpp"
#include "core/input.hpp"

namespace genrekit::audio {

/// A mel spectrogram of a whole file, downsampled in time for plotting.
struct SpectrogramOverview {
  Frames levels;  ///< In decibels, one column per band. The hop grows with the duration.
  std::vector<Hertz> center_frequencies;  ///< Center frequency of each band.
};

/// Uses constant memory. Throws the same exceptions as `stream_frames`.
SpectrogramOverview compute_overview(const Input& input);

}  // namespace genrekit::audio
