#pragma once

#include "audio/io/decoder.hpp"
#include "audio/io/resampler.hpp"

namespace genrekit::audio {

/// Reads possibly overlapping segments of an input, which is decoded once.
class Segmenter {
 public:
  static constexpr Hertz sample_rate{22050};

  explicit Segmenter(const Input& input) : decoder_(input) {}

  /// Returns mono samples at `sample_rate`, fewer at the end of the input. `start` must not decrease between
  /// calls.
  std::vector<float> read_segment(Seconds start, Seconds end);

  /// Empty until a segment has reached the end.
  [[nodiscard]] std::optional<Seconds> duration() const { return duration_; }

 private:
  void discard_samples_before(std::size_t sample);

  Decoder decoder_;
  Resampler resampler_{sample_rate, Passband::full};
  std::vector<float> buffer_;
  std::size_t buffer_start_ = 0;
  std::optional<Seconds> duration_;
};

}  // namespace genrekit::audio
