#pragma once

#include <span>
#include <vector>

#include "audio/io/ffmpeg.hpp"

namespace genrekit::audio {

/// Converts decoded frames of any layout to mono: the channel mean, or the first channel while the channels
/// cancel. Non-finite and out-of-range samples are replaced by zero.
class Downmix {
 public:
  /// The result is valid until the next call, and only while `frame` is.
  std::span<const float> mix(const AVFrame& frame);

  [[nodiscard]] std::size_t invalid_sample_count() const { return invalid_sample_count_; }

 private:
  std::span<const float> read_channel(const AVFrame& frame, int index, std::vector<float>& storage);

  std::vector<float> first_;
  std::vector<float> other_;
  std::vector<float> mean_;
  double first_energy_ = 0;
  double sum_energy_ = 0;
  std::size_t invalid_sample_count_ = 0;
};

}  // namespace genrekit::audio
