#include "audio/io/decoder.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace genrekit::audio {
namespace {

/// Decoded and discarded before a seek target, to fill the bit reservoir and the codec's overlap buffer.
constexpr Seconds preroll(0.15);

}  // namespace

FrameDecoder::FrameDecoder(const Input& input)
    : container_(input), frame_(make_ffmpeg_ptr(av_frame_alloc())) {
  // Some formats determine their codec only at the first packet, such as MP2 and DTS in WAV.
  const AVPacket* first = container_.read_packet();
  const AVStream& stream = container_.stream();
  const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
  if (decoder == nullptr)
    throw Error("uses an unknown or unsupported audio codec: {}",
                avcodec_get_name(stream.codecpar->codec_id));
  codec_ = make_ffmpeg_ptr(avcodec_alloc_context3(decoder));
  codec_->pkt_timebase = stream.time_base;
  if (avcodec_parameters_to_context(codec_.get(), stream.codecpar) < 0 ||
      avcodec_open2(codec_.get(), decoder, nullptr) < 0) {
    throw Error("has corrupt or unsupported parameters for the codec {}", decoder->name);
  }
  send_packet(first);
}

void FrameDecoder::send_packet(const AVPacket* packet) {
  if (avcodec_send_packet(codec_.get(), packet) < 0 && preroll_packets_ == 0) ++corrupt_packet_count_;
  if (preroll_packets_ > 0) --preroll_packets_;
}

const AVFrame* FrameDecoder::read_frame() {
  constexpr int max_consecutive_failures = 100;  // A codec may fail indefinitely on buffered data.
  for (int failures = 0; failures < max_consecutive_failures;) {
    const int result = avcodec_receive_frame(codec_.get(), frame_.get());
    if (result == AVERROR_EOF) break;
    if (result == AVERROR(EAGAIN)) {
      failures = 0;
      send_packet(container_.read_packet());
    } else if (result < 0) {
      ++failures;
      ++corrupt_packet_count_;
    } else if (frame_->nb_samples > 0 && frame_->sample_rate > 0 && frame_->ch_layout.nb_channels > 0) {
      decoded_any_ = true;
      return frame_.get();
    }
  }
  if (!decoded_any_ && corrupt_packet_count_ > 0) {
    throw Error("is corrupt or encrypted: {} audio packets failed to decode and none succeeded",
                corrupt_packet_count_);
  }
  return nullptr;
}

void FrameDecoder::skip_to(Seconds time) {
  const Seconds start = time - preroll;
  container_.seek(start);
  const AVPacket* packet = nullptr;
  do {
    packet = container_.read_packet();
  } while (packet != nullptr && packet->pts != AV_NOPTS_VALUE &&
           container_.to_seconds(packet->pts) + container_.to_seconds(packet->duration) < start);
  avcodec_flush_buffers(codec_.get());
  preroll_packets_ = 4;
  send_packet(packet);
}

Decoder::Decoder(const Input& input) {
  if (input.pcm() != nullptr) {
    pcm_.emplace(*input.pcm());
  } else {
    frames_.emplace(input);
  }
}

std::optional<Samples> Decoder::read() {
  if (pcm_) {
    const AVFrame* frame = pcm_->read_frame();
    if (frame == nullptr) return std::nullopt;
    position_ = pcm_->position();
    return Samples{downmix_.mix(*frame), Hertz(frame->sample_rate)};
  }
  while (const AVFrame* frame = frames_->read_frame()) {
    Samples block{downmix_.mix(*frame), Hertz(frame->sample_rate)};
    const bool has_timestamp = frame->pts != AV_NOPTS_VALUE;
    const Seconds timestamp = has_timestamp ? frames_->container().to_seconds(frame->pts) : Seconds(0);
    if (!origin_) origin_ = timestamp;
    // Sample counts are preferred to timestamps, which are coarse and may restart.
    const Seconds start = target_ && has_timestamp ? timestamp - *origin_ : position_;
    position_ = start + block.duration();
    if (target_) {
      const double skip_count = std::max(std::round((*target_ - start).value * block.rate.value), 0.0);
      if (skip_count >= static_cast<double>(block.values.size())) continue;
      block.values = block.values.subspan(static_cast<std::size_t>(skip_count));
      target_.reset();
    }
    return block;
  }
  return std::nullopt;
}

void Decoder::skip_to(Seconds time) {
  if (time <= position_) return;
  if (pcm_) return pcm_->seek(time);
  if (!origin_ && !read()) return;
  if (time > position_ + preroll * 2) frames_->skip_to(*origin_ + time);
  target_ = time;
}

void Decoder::append_warnings(Seconds length, std::vector<std::string>& warnings) const {
  constexpr Seconds tolerance(0.5);
  const std::optional<Seconds> declared = get_declared_duration();
  if (declared && length + tolerance < *declared) {
    warnings.push_back(
        std::format("truncated: {:.1f} s of the declared {:.1f} s", length.value, declared->value));
  } else if (frames_ && frames_->container().ends_inside_packet()) {
    warnings.push_back(std::format("truncated after {:.1f} s", length.value));
  }
  if (frames_ && frames_->corrupt_packet_count() > 0) {
    warnings.push_back(std::format("corrupt packets skipped: {}", frames_->corrupt_packet_count()));
  }
  if (downmix_.invalid_sample_count() > 0) {
    warnings.push_back(
        std::format("NaN or infinite samples read as silence: {}", downmix_.invalid_sample_count()));
  }
}

Seconds measure_duration(const Input& input) {
  return input.pcm() != nullptr ? PcmReader(*input.pcm()).duration()
                                : Container(input).measure_remaining_duration();
}

}  // namespace genrekit::audio
