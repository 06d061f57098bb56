#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audio/filter_bank.hpp"
#include "audio/framer.hpp"
#include "audio/samples.hpp"
#include "audio/spectrum.hpp"
#include "core/features.hpp"
#include "core/input.hpp"

namespace genrekit::audio {

/// `centered` pads each end with half a frame of zeros, so that frame i is centered on sample i * hop.
enum class FramePadding : std::uint8_t { centered, none };
enum class LogUnit : std::uint8_t { decibels, natural };

/// Initialize from a preset. The FFT size is the frame length rounded up to a power of two.
struct MfccSettings {
  Hertz rate;  ///< The input is resampled to this rate.
  float pre_emphasis = 0;
  Framing framing;
  FramePadding padding = FramePadding::none;
  WindowFunction window = WindowFunction::hann;
  MelBands bands;
  LogUnit unit = LogUnit::decibels;
  std::optional<float>
      dynamic_range;  ///< Clips levels at this far below the maximum, in `unit`: librosa's top_db.
  std::size_t first_coefficient = 0;
  std::size_t coefficient_count = 0;
};

/// librosa.feature.mfcc with n_mfcc=13: coefficients 0 to 12, every 512 samples at 22,050 Hz.
MfccSettings get_librosa_mfcc_settings();

/// The speech-processing convention: pre-emphasis, 25 ms Hamming frames every 10 ms, 40 HTK mel filters,
/// coefficients 1 to 12.
MfccSettings get_classic_mfcc_settings();

/// Returns one row per frame and one column per coefficient. Throws UsageError for invalid settings, and
/// NoPrediction if the input is shorter than one frame.
Frames compute_mfcc(Samples samples, const MfccSettings& settings);

/// Streams a file, so memory grows only with the result. Appends decoding errors to `warnings`.
Frames compute_mfcc(const Input& input, const MfccSettings& settings, std::vector<std::string>& warnings);

}  // namespace genrekit::audio
