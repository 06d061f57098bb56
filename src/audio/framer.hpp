#pragma once

#include <algorithm>
#include <cassert>
#include <span>
#include <vector>

#include "core/error.hpp"

namespace genrekit::audio {

/// Frame length and hop length, in samples.
struct Framing {
  std::size_t length = 0;
  std::size_t hop = 0;
};

constexpr std::size_t max_frame_length = 65536;

/// Throws UsageError if the frame length is outside [min_length, max_frame_length] or the hop is 0.
inline void validate_framing(Framing framing, std::size_t min_length) {
  if (framing.length < min_length || framing.length > max_frame_length)
    throw UsageError("the frame length must be {} to {} samples, not {}", min_length, max_frame_length,
                     framing.length);
  if (framing.hop == 0) throw UsageError("the hop must be at least 1 sample, not 0");
}

/// Splits a stream into frames. The result does not depend on how the stream is divided into blocks.
class Framer {
 public:
  explicit Framer(Framing framing) : framing_(framing) { assert(framing.length > 0 && framing.hop > 0); }

  /// Calls `on_frame(std::span<const float>)` for each frame that `block` completes.
  template <class OnFrame>
  void feed(std::span<const float> block, OnFrame&& on_frame) {
    constexpr std::size_t chunk_size = 8192;  // Keeps the buffer in the CPU cache.
    while (!block.empty()) {
      const std::size_t count = std::min(chunk_size, block.size());
      if (next_start_ >= chunk_size) discard_consumed();
      buffer_.insert(buffer_.end(), block.data(), block.data() + count);
      block = block.subspan(count);
      for (; next_start_ + framing_.length <= buffer_.size(); next_start_ += framing_.hop) {
        on_frame(std::span<const float>(buffer_).subspan(next_start_, framing_.length));
      }
    }
  }

  /// Starts a new stream.
  void reset() {
    buffer_.clear();
    next_start_ = 0;
  }

 private:
  void discard_consumed() {
    const std::size_t consumed = std::min(next_start_, buffer_.size());
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(consumed));
    next_start_ -= consumed;
  }

  Framing framing_;
  std::vector<float> buffer_;
  std::size_t next_start_ = 0;  ///< Index in `buffer_` of the start of the next frame.
};

}  // namespace genrekit::audio
