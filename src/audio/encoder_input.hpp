#pragma once

// Input features for neural networks, with silence removed. The functions that read a file throw NoPrediction
// if it is silent or too short, and append recoverable decoding errors to `warnings`.

#include <string>
#include <vector>

#include "core/features.hpp"
#include "core/input.hpp"

namespace genrekit::audio {

/// Computes MFCCs 0 to 12 from 128 mel bands, with librosa's conventions.
Frames compute_network_mfcc(const Input& input, std::vector<std::string>& warnings);

/// Computes a log-mel spectrogram in decibels, with librosa's conventions.
Frames compute_network_log_mel(const Input& input, std::size_t band_count,
                               std::vector<std::string>& warnings);

struct ExcerptSettings {
  std::size_t max_count = 0;
  Seconds length;
};

/// Computes Whisper's log-mel spectrogram of 16 kHz samples (100 frames per second) without padding.
Matrix compute_whisper_spectrogram(std::span<const float> samples, std::size_t band_count);

/// Computes the spectrograms of evenly spaced excerpts. A file shorter than one excerpt is returned unpadded.
std::vector<Matrix> compute_whisper_input(const Input& input, ExcerptSettings excerpts,
                                          std::size_t band_count, std::vector<std::string>& warnings);

}  // namespace genrekit::audio
