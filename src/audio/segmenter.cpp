#include "audio/segmenter.hpp"

#include <cmath>

namespace genrekit::audio {
namespace {

std::size_t to_sample_index(Seconds time) { return std::llround(time.value * Segmenter::sample_rate.value); }

}  // namespace

void Segmenter::discard_samples_before(std::size_t sample) {
  const std::size_t count = std::min(sample - buffer_start_, buffer_.size());
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(count));
  buffer_start_ += count;
}

std::vector<float> Segmenter::read_segment(Seconds start, Seconds end) {
  const std::size_t first = to_sample_index(start);
  const std::size_t count = to_sample_index(end) - first;
  discard_samples_before(first);
  while (!duration_ && buffer_.size() <= count) {
    const std::optional<Samples> block = decoder_.read();
    const std::span<const float> decoded = (block ? resampler_.convert(*block) : resampler_.finish()).values;
    buffer_.insert(buffer_.end(), decoded.begin(), decoded.end());
    discard_samples_before(first);
    if (!block) duration_ = decoder_.position();
  }
  return {buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(std::min(count, buffer_.size()))};
}

}  // namespace genrekit::audio
