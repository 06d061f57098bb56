#include "audio/io/downmix.hpp"

#include <cmath>
#include <cstdint>

#include "core/error.hpp"
#include "core/kernels.hpp"

extern "C" {
#include <libavutil/frame.h>
}

namespace genrekit::audio {
namespace {

/// Some float files use the 32-bit integer range. No valid sample is larger.
constexpr float max_amplitude = 0x1p32F;

template <class Sample>
std::span<const float> convert_samples(const AVFrame& frame, int channel, float scale,
                                       std::vector<float>& output) {
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
  const auto* input = reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]);
  const std::size_t first = planar ? 0 : channel;
  const std::size_t step = planar ? 1 : frame.ch_layout.nb_channels;
  constexpr float zero_level = std::is_unsigned_v<Sample> ? 128 : 0;
  output.resize(frame.nb_samples);
  for (std::size_t i = 0; i < output.size(); ++i) {
    output[i] = (static_cast<float>(input[first + i * step]) - zero_level) * scale;
  }
  return output;
}

std::span<const float> to_floats(const AVFrame& frame, int channel, std::vector<float>& storage) {
  if (frame.format == AV_SAMPLE_FMT_FLTP) {
    return {reinterpret_cast<const float*>(frame.extended_data[channel]),
            static_cast<std::size_t>(frame.nb_samples)};
  }
  switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
    case AV_SAMPLE_FMT_U8:
      return convert_samples<std::uint8_t>(frame, channel, 0x1p-7F, storage);
    case AV_SAMPLE_FMT_S16:
      return convert_samples<std::int16_t>(frame, channel, 0x1p-15F, storage);
    case AV_SAMPLE_FMT_S32:
      return convert_samples<std::int32_t>(frame, channel, 0x1p-31F, storage);
    case AV_SAMPLE_FMT_S64:
      return convert_samples<std::int64_t>(frame, channel, 0x1p-63F, storage);
    case AV_SAMPLE_FMT_FLT:
      return convert_samples<float>(frame, channel, 1, storage);
    case AV_SAMPLE_FMT_DBL:
      return convert_samples<double>(frame, channel, 1, storage);
    default:
      throw Error("has an unsupported sample format (AVSampleFormat {})", frame.format);
  }
}

}  // namespace

std::span<const float> Downmix::read_channel(const AVFrame& frame, int index, std::vector<float>& storage) {
  const std::span<const float> samples = to_floats(frame, index, storage);
  if (dot(samples, samples) <= max_amplitude * max_amplitude) return samples;  // False for NaN.
  storage.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const bool valid = std::abs(samples[i]) <= max_amplitude;
    storage[i] = valid ? samples[i] : 0;
    invalid_sample_count_ += valid ? 0 : 1;
  }
  return storage;
}

std::span<const float> Downmix::mix(const AVFrame& frame) {
  const int channels = frame.ch_layout.nb_channels;
  const std::span<const float> first = read_channel(frame, 0, first_);
  if (channels == 1) return first;
  const float weight = 1.0F / static_cast<float>(channels);
  mean_.assign(first.size(), 0);
  add_scaled(mean_, weight, first);
  for (int index = 1; index < channels; ++index)
    add_scaled(mean_, weight, read_channel(frame, index, other_));

  constexpr double time_constant = 5;
  constexpr double cancellation_threshold =
      0.5;  // Two equal channels fall below this at a correlation of -0.75.
  const double decay = std::exp(-frame.nb_samples / (time_constant * frame.sample_rate));
  first_energy_ = decay * first_energy_ + dot(first, first);
  sum_energy_ = decay * sum_energy_ + static_cast<double>(dot(mean_, mean_)) * channels * channels;
  return sum_energy_ < cancellation_threshold * first_energy_ ? first : mean_;
}

}  // namespace genrekit::audio
