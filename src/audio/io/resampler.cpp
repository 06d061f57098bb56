#include "audio/io/resampler.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

extern "C" {
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

namespace genrekit::audio {
namespace {

constexpr Hertz min_sample_rate(1000);
constexpr Hertz max_sample_rate(3'072'000);  // Above the rate at which FFmpeg decodes DSD512.

}  // namespace

void Resampler::initialize_filter(Hertz input_rate) {
  if (!(input_rate >= min_sample_rate && input_rate <= max_sample_rate)) {
    throw Error("has a sample rate of {} Hz, outside {} to {} Hz", format_number(input_rate.value),
                format_number(min_sample_rate.value), format_number(max_sample_rate.value));
  }
  disable_ffmpeg_logging();
  AVChannelLayout mono;
  av_channel_layout_default(&mono, 1);
  SwrContext* filter = nullptr;
  swr_alloc_set_opts2(&filter, &mono, AV_SAMPLE_FMT_FLTP, static_cast<int>(std::lround(rate_.value)), &mono,
                      AV_SAMPLE_FMT_FLTP, static_cast<int>(std::lround(input_rate.value)), 0, nullptr);
  filter_ = make_ffmpeg_ptr(filter);
  if (passband_ == Passband::lower_two_thirds && input_rate > rate_) {
    av_opt_set_int(filter, "filter_size", 12, 0);
    av_opt_set_double(filter, "kaiser_beta", 6, 0);
  }
  if (swr_init(filter) < 0) throw Error("cannot be resampled from {} Hz", format_number(input_rate.value));
  input_rate_ = input_rate;
}

Samples Resampler::apply_filter(const float* input, int count) {
  const int capacity = swr_get_out_samples(filter_.get(), count);
  output_.resize(static_cast<std::size_t>(std::max(capacity, 1)));
  auto* to = reinterpret_cast<std::uint8_t*>(output_.data());
  const auto* from = reinterpret_cast<const std::uint8_t*>(input);
  const int output_count =
      swr_convert(filter_.get(), &to, capacity, input != nullptr ? &from : nullptr, count);
  if (output_count < 0) throw Error("cannot be resampled from {} Hz", format_number(input_rate_.value));
  return {{output_.data(), static_cast<std::size_t>(output_count)}, rate_};
}

Samples Resampler::convert(Samples input) {
  if (input.rate == rate_ || input.values.empty()) return {input.values, rate_};
  if (!filter_ || input.rate != input_rate_) initialize_filter(input.rate);
  return apply_filter(input.values.data(), static_cast<int>(input.values.size()));
}

Samples Resampler::finish() {
  if (!filter_) return {{}, rate_};
  const Samples remainder = apply_filter(nullptr, 0);
  filter_.reset();
  return remainder;
}

}  // namespace genrekit::audio
