#include "audio/io/playback.hpp"

#include <cmath>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"

extern "C" {
#include <libavutil/frame.h>
#include <libswresample/swresample.h>
}

namespace genrekit::audio {
namespace {

constexpr std::uint32_t stream_rate = 44100;
constexpr std::uint16_t frame_bytes = 4;

std::string make_streaming_wav_header() {
  struct FormatChunk {
    std::uint32_t size = 16;
    std::uint16_t format_tag = 1;  // Integer PCM.
    std::uint16_t channels = 2;
    std::uint32_t sample_rate = stream_rate;
    std::uint32_t byte_rate = stream_rate * frame_bytes;
    std::uint16_t block_align = frame_bytes;
    std::uint16_t bits_per_sample = 16;
  };
  const std::string unknown_size(4, '\xff');
  Writer format;
  format.write(FormatChunk());
  return "RIFF" + unknown_size + "WAVEfmt " + format.bytes() + "data" + unknown_size;
}

std::string convert_frame(SwrContext& converter, const AVFrame& frame) {
  const FfmpegPtr<AVFrame> input = make_ffmpeg_ptr(av_frame_clone(&frame));
  if (input->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
    av_channel_layout_default(&input->ch_layout, frame.ch_layout.nb_channels);
  const FfmpegPtr<AVFrame> output = make_ffmpeg_ptr(av_frame_alloc());
  av_channel_layout_default(&output->ch_layout, 2);
  output->format = AV_SAMPLE_FMT_S16;
  output->sample_rate = stream_rate;
  if (swr_convert_frame(&converter, output.get(), input.get()) < 0) {
    swr_close(&converter);  // The format has changed in mid-stream.
    if (swr_convert_frame(&converter, output.get(), input.get()) < 0)
      throw Error("cannot be converted from {} channels to stereo", frame.ch_layout.nb_channels);
  }
  return {reinterpret_cast<const char*>(output->data[0]), std::size_t{frame_bytes} * output->nb_samples};
}

}  // namespace

Waveform compute_waveform(const Input& input) {
  constexpr std::size_t max_levels = 2048;
  Decoder decoder(input);
  std::vector<float> energies{0};
  std::size_t step = 256;
  std::size_t filled = 0;
  while (const std::optional<Samples> block = decoder.read()) {
    for (std::span<const float> remaining = block->values; !remaining.empty();) {
      if (filled == step && energies.size() == max_levels) {
        for (std::size_t i = 0; i < max_levels / 2; ++i) energies[i] = energies[2 * i] + energies[2 * i + 1];
        energies.resize(max_levels / 2);
        filled = step *= 2;
      }
      if (filled == step) energies.push_back(0);
      filled %= step;
      const std::span<const float> part = remaining.first(std::min(remaining.size(), step - filled));
      energies.back() += dot(part, part);
      filled += part.size();
      remaining = remaining.subspan(part.size());
    }
  }
  for (float& energy : energies) energy = std::sqrt(energy / static_cast<float>(step));
  return {decoder.position(), std::move(energies)};
}

std::string WaveStream::read_chunk() {
  constexpr std::size_t chunk_bytes = 1U << 20U;
  constexpr std::size_t max_bytes = std::size_t{3} * 3600 * stream_rate * frame_bytes;
  std::string chunk;
  if (!converter_) {
    converter_ = make_ffmpeg_ptr(swr_alloc());
    chunk = make_streaming_wav_header();
  }
  while (chunk.size() < chunk_bytes && bytes_read_ < max_bytes) {
    const AVFrame* frame = frames_.read_frame();
    if (frame == nullptr) break;
    chunk += convert_frame(*converter_, *frame);
  }
  bytes_read_ += chunk.size();
  return chunk;
}

}  // namespace genrekit::audio
