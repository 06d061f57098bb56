#pragma once

// Spectrograms with a pitch-scaled frequency axis.

#include <functional>
#include <optional>

#include "audio/filter_bank.hpp"
#include "audio/framer.hpp"
#include "audio/samples.hpp"
#include "core/features.hpp"

namespace genrekit::audio {

/// Returns the next block of samples on each call, and nullopt at the end.
using BlockReader = std::function<std::optional<Samples>()>;

/// The samples must outlive the result.
BlockReader make_block_reader(Samples samples);

constexpr std::size_t pitch_bins = 256;
constexpr std::size_t bins_per_semitone = 3;
constexpr std::size_t lowest_bin_pitch = 20;  ///< A MIDI note number.

/// Framings are given in samples at this rate.
constexpr Hertz pitch_sample_rate(22050);
constexpr Framing chord_framing{.length = 8192, .hop = 1024};
constexpr std::size_t min_pitch_frame_length = 256;
constexpr std::size_t max_pitch_frame_length = max_frame_length;

/// Maps centered Hann-windowed frames to pitch bands. Expensive to construct; thread-safe.
class PitchBands {
 public:
  /// Gives `pitch_bins` mean magnitudes, in which a full-scale sine peaks at 1. Both factory functions throw
  /// UsageError for an invalid framing.
  static PitchBands make_log_frequency(Framing framing);

  /// Gives the max-normalized power of the 12 pitch classes from C: librosa's chroma_stft at A = 440 Hz.
  static PitchBands make_pitch_classes(Framing framing);

  [[nodiscard]] Seconds hop() const { return Seconds(static_cast<double>(framing_.hop) / rate_.value); }

  /// Calls `on_frame` with the bands of each frame and returns the duration. Throws NoPrediction if it is
  /// zero.
  Seconds stream_frames(const BlockReader& read_block,
                        const std::function<void(std::span<const float>)>& on_frame) const;

  /// Returns one row per frame. Throws Error as soon as the result exceeds 64 MB.
  [[nodiscard]] Frames compute_frames(const BlockReader& read_block) const;

 private:
  enum class Scaling : std::uint8_t { magnitude, normalized_power };

  PitchBands(Hertz rate, Framing framing, Scaling scaling, const Matrix& weights)
      : rate_(rate), framing_(framing), scaling_(scaling), bin_count_(weights.columns()), bank_(weights) {}

  Hertz rate_;
  Framing framing_;
  Scaling scaling_;
  std::size_t bin_count_;
  FilterBank bank_;
};

/// Returns 1 at position 0, decreasing to 0 at -1 and 1.
double evaluate_raised_cosine(double position);

}  // namespace genrekit::audio
