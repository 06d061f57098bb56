#include "audio/io/pcm_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/hash.hpp"

extern "C" {
#include <libavutil/frame.h>
}

namespace genrekit::audio {

PcmReader::PcmReader(PcmBuffer pcm) : pcm_(std::move(pcm)), frame_(make_ffmpeg_ptr(av_frame_alloc())) {
  if (pcm_.channel_count == 0 || pcm_.samples.size() % pcm_.channel_count != 0)
    throw Error("has {} samples, not a multiple of channel_count {}", pcm_.samples.size(),
                pcm_.channel_count);
  frame_->format = pcm_.channel_count == 1 ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_FLT;
  frame_->sample_rate = static_cast<int>(std::lround(pcm_.sample_rate.value));
  av_channel_layout_default(&frame_->ch_layout, static_cast<int>(pcm_.channel_count));
}

const AVFrame* PcmReader::read_frame() {
  constexpr std::size_t packet_samples = 1024;
  const std::size_t count =
      std::min(std::max(packet_samples, pcm_.channel_count), pcm_.samples.size() - offset_);
  if (count == 0) return nullptr;
  frame_->nb_samples = static_cast<int>(count / pcm_.channel_count);
  frame_->data[0] = reinterpret_cast<std::uint8_t*>(const_cast<float*>(&pcm_.samples[offset_]));
  offset_ += frame_->nb_samples * pcm_.channel_count;
  return frame_.get();
}

void PcmReader::seek(Seconds time) {
  const std::size_t index = std::llround(time.value * frame_->sample_rate);
  offset_ = std::min(index * pcm_.channel_count, pcm_.samples.size());
}

Seconds PcmReader::to_seconds(std::size_t offset) const {
  return Seconds(static_cast<double>(offset) / static_cast<double>(pcm_.channel_count) / frame_->sample_rate);
}

std::uint64_t hash_pcm(const PcmBuffer& pcm) {
  const auto channels = static_cast<int>(pcm.channel_count);
  const std::array<int, 3> layout{static_cast<int>(std::lround(pcm.sample_rate.value)), channels,
                                  4 * channels};
  std::uint64_t hash = hash_bytes({}, hash_values<int>(layout, hash_bytes("pcm_f32le")));
  for (PcmReader reader(pcm); const AVFrame* frame = reader.read_frame();)
    hash = hash_bytes(
        {reinterpret_cast<const char*>(frame->data[0]), std::size_t{4} * channels * frame->nb_samples}, hash);
  return hash;
}

}  // namespace genrekit::audio
