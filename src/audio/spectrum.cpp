#include "audio/spectrum.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "audio/kernels.hpp"

extern "C" {
#include <libavutil/mem.h>
#include <libavutil/tx.h>
}

namespace genrekit::audio {
namespace {

using std::numbers::pi;

FfmpegPtr<float> allocate_aligned_zeros(std::size_t count) {
  return make_ffmpeg_ptr(static_cast<float*>(av_calloc(count, sizeof(float))));
}

}  // namespace

std::vector<float> make_window(WindowFunction shape, std::size_t length) {
  const double alpha = shape == WindowFunction::hann ? 0.5 : 0.54;
  const auto period = static_cast<double>(shape == WindowFunction::hann || length == 1 ? length : length - 1);
  std::vector<float> weights(length);
  for (std::size_t i = 0; i < length; ++i) weights[i] = alpha - (1 - alpha) * std::cos(2 * pi * i / period);
  return weights;
}

// FFmpeg's real FFT ends in a scalar pass. A half-size complex FFT followed by SIMD unpacking is faster.
PowerSpectrum::PowerSpectrum(std::vector<float> weights, std::size_t size)
    : weights_(std::move(weights)),
      size_(size),
      input_(allocate_aligned_zeros(size)),
      output_(allocate_aligned_zeros(size + 2)) {
  assert(std::has_single_bit(size) && size >= 4 && weights_.size() <= size);
  for (std::size_t bin = 0; bin < size / 2; ++bin) {
    cosines_.push_back(std::cos(2 * pi * bin / size));
    sines_.push_back(std::sin(2 * pi * bin / size));
  }
  disable_ffmpeg_logging();
  AVTXContext* plan = nullptr;
  const float scale = 1;
  av_tx_init(&plan, &transform_, AV_TX_FLOAT_FFT, 0, static_cast<int>(size / 2), &scale, 0);
  plan_ = make_ffmpeg_ptr(plan);
}

void PowerSpectrum::compute(std::span<const float> frame, std::span<float> power) {
  const std::size_t half = size_ / 2;
  assert(power.size() <= half + 1);
  multiply({input_.get(), weights_.size()}, frame, weights_);
  const std::span<float> pairs(output_.get(), size_ + 2);
  transform_(plan_.get(), pairs.data(), input_.get(), sizeof(AVComplexFloat));
  pairs[size_] = pairs[0];
  pairs[size_ + 1] = pairs[1];
  unpack_power(power.first(std::min(power.size(), half)), pairs, cosines_.data(), sines_.data());
  if (power.size() > half) power[half] = (pairs[0] - pairs[1]) * (pairs[0] - pairs[1]);
}

Matrix make_dct_basis(std::size_t first, std::size_t count, std::size_t length) {
  Matrix basis(count, length);
  for (std::size_t row = 0; row < count; ++row) {
    const auto order = static_cast<double>(first + row);
    const double scale = std::sqrt((order == 0 ? 1.0 : 2.0) / length);
    for (std::size_t i = 0; i < length; ++i)
      basis(row, i) = scale * std::cos(pi * order * (i + 0.5) / length);
  }
  return basis;
}

}  // namespace genrekit::audio
