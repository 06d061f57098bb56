#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

/// A non-owning view of mono samples. Values are finite, and full scale is 1.
struct Samples {
  std::span<const float> values;
  Hertz rate;

  [[nodiscard]] Seconds duration() const { return Seconds(static_cast<double>(values.size()) / rate.value); }

  /// Removes and returns a prefix that fits in the CPU cache.
  Samples take_block() {
    constexpr std::size_t block_size = 8192;
    const std::span<const float> block = values.first(std::min(values.size(), block_size));
    values = values.subspan(block.size());
    return {block, rate};
  }
};

/// The minimum duration of audible audio for song-level features.
constexpr Seconds min_audible_duration(2);

/// The peak amplitude of silence: -80 dBFS, above 16-bit dither.
constexpr float silence_threshold = 1e-4F;

inline bool is_audible(float sample) { return std::abs(sample) > silence_threshold; }

[[noreturn]] inline void throw_too_short(Seconds audible, Seconds minimum) {
  throw NoPrediction(Status::too_short, "has {:.2f} s of sound, and at least {} s are needed", audible.value,
                     format_number(minimum.value));
}

}  // namespace genrekit::audio
