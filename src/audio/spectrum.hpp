#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audio/io/ffmpeg.hpp"
#include "core/matrix.hpp"

namespace genrekit::audio {

/// Hann is periodic, as in librosa; Hamming is symmetric, as in speech processing.
enum class WindowFunction : std::uint8_t { hann, hamming };

std::vector<float> make_window(WindowFunction shape, std::size_t length);

/// Computes the unscaled power spectrum of a windowed frame. Not thread-safe.
class PowerSpectrum {
 public:
  /// Frames have the length of `weights` and are zero-padded to `size`, a power of two of at least 4.
  PowerSpectrum(std::vector<float> weights, std::size_t size);

  /// Fills `power` with the lowest bins, at most size / 2 + 1 of them.
  void compute(std::span<const float> frame, std::span<float> power);

 private:
  std::vector<float> weights_;
  std::size_t size_;
  std::vector<float> cosines_;
  std::vector<float> sines_;
  FfmpegPtr<float> input_;
  FfmpegPtr<float> output_;
  FfmpegPtr<AVTXContext> plan_;
  void (*transform_)(AVTXContext*, void*, void*, std::ptrdiff_t) = nullptr;
};

/// Rows `first` to `first + count - 1` of the orthonormal DCT-II of `length` values.
Matrix make_dct_basis(std::size_t first, std::size_t count, std::size_t length);

}  // namespace genrekit::audio
