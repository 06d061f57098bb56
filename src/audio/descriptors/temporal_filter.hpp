#pragma once

// Converts rows of measurements to rows of descriptors. Each descriptor is an FIR filter over adjacent
// frames: one tap for most, several for deltas.

#include <functional>

#include "audio/descriptors/frame_processor.hpp"

namespace genrekit::audio {

/// A frame is silent if its peak-to-peak amplitude is below that of a sine at -80 dBFS.
enum class FrameActivity : std::uint8_t { silent, audible };

using FrameSink = std::function<void(std::span<const float> row, FrameActivity level)>;

/// Buffers only the frames that the next row depends on. The stream is padded with its first and last frames.
class TemporalFilter {
 public:
  TemporalFilter(const DescriptorSet& descriptors, FrameSink sink);

  void add(std::span<const float> measurements);

  /// Emits the rows that were waiting for later frames.
  void finish();

  struct Tap {
    std::ptrdiff_t offset = 0;  ///< In frames.
    float weight = 1;
  };

  struct Filter {
    FrameLayout::ColumnRange source;
    std::vector<Tap> taps{Tap()};
    std::ptrdiff_t margin = 0;  ///< Frames closer to an end use the value at this distance from it.
  };

 private:
  void emit_row();
  std::span<float> get_buffered_row(std::ptrdiff_t frame) { return ring_.row(frame & (ring_.rows() - 1)); }

  std::vector<Filter> filters_;
  std::ptrdiff_t radius_;
  Matrix ring_;
  Vector row_;
  FrameSink sink_;
  std::ptrdiff_t input_count_ = 0;
  std::ptrdiff_t output_count_ = 0;
};

}  // namespace genrekit::audio
