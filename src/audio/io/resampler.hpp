#pragma once

#include <cstdint>
#include <vector>

#include "audio/io/ffmpeg.hpp"
#include "audio/samples.hpp"

namespace genrekit::audio {

/// The fraction of the output bandwidth that must be preserved. A narrower passband is faster.
enum class Passband : std::uint8_t { full, lower_two_thirds };

/// Resamples a stream to a fixed rate. The input rate may change between blocks.
class Resampler {
 public:
  Resampler(Hertz rate, Passband passband) : rate_(rate), passband_(passband) {}

  /// The result is valid until the next call. It aliases `input` if no resampling is needed.
  Samples convert(Samples input);

  /// Flushes the filter and returns the remaining samples. The next input starts a new stream.
  Samples finish();

 private:
  void initialize_filter(Hertz input_rate);
  Samples apply_filter(const float* input, int count);

  Hertz rate_;
  Passband passband_;
  Hertz input_rate_;
  FfmpegPtr<SwrContext> filter_;
  std::vector<float> output_;
};

}  // namespace genrekit::audio
