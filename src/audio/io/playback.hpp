#pragma once

// The waveform and the WAV stream for the page's player. Error messages omit the path.

#include "audio/io/decoder.hpp"

namespace genrekit::audio {

struct Waveform {
  Seconds duration;
  std::vector<float> levels;  ///< RMS levels at equal intervals; at most 2,048 for any duration.
};

Waveform compute_waveform(const Input& input);

/// Streams any encoded audio as a 16-bit stereo WAV, in chunks. The header states no length.
class WaveStream {
 public:
  explicit WaveStream(const Input& input) : frames_(input) {}

  /// Returns an empty string at the end, or after three hours of audio.
  std::string read_chunk();

 private:
  FrameDecoder frames_;
  FfmpegPtr<SwrContext> converter_;
  std::size_t bytes_read_ = 0;
};

}  // namespace genrekit::audio
