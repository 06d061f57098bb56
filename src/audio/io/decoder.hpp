#pragma once

// Streaming audio decoding. Error messages omit the path.

#include <optional>
#include <string>
#include <vector>

#include "audio/io/container.hpp"
#include "audio/io/downmix.hpp"
#include "audio/io/pcm_reader.hpp"
#include "audio/samples.hpp"

namespace genrekit::audio {

/// Decodes a file into FFmpeg frames, skipping corrupt packets.
class FrameDecoder {
 public:
  explicit FrameDecoder(const Input& input);

  /// Returns a frame that is valid until the next call, or null at the end. Throws Error if there were
  /// packets and none could be decoded.
  const AVFrame* read_frame();

  /// Seeks so that the next frame starts shortly before the stream timestamp `time`.
  void skip_to(Seconds time);

  [[nodiscard]] const Container& container() const { return container_; }
  [[nodiscard]] const AVCodecContext& codec() const { return *codec_; }
  [[nodiscard]] std::size_t corrupt_packet_count() const { return corrupt_packet_count_; }

 private:
  void send_packet(const AVPacket* packet);

  Container container_;
  FfmpegPtr<AVCodecContext> codec_;
  FfmpegPtr<AVFrame> frame_;
  std::size_t corrupt_packet_count_ = 0;
  int preroll_packets_ = 0;  ///< After a seek, packets may fail because they depend on earlier ones.
  bool decoded_any_ = false;
};

/// Decodes a file into blocks of mono samples at its native rate. Times are relative to the first sample.
class Decoder {
 public:
  explicit Decoder(const Input& input);

  /// Returns a block that is valid until the next call, or nullopt at the end.
  std::optional<Samples> read();

  /// Seeks forward without decoding the skipped audio.
  void skip_to(Seconds time);

  /// The end time of the last block read.
  [[nodiscard]] Seconds position() const { return position_; }

  [[nodiscard]] std::optional<Seconds> get_declared_duration() const {
    return pcm_ ? pcm_->duration() : frames_->container().get_stated_duration();
  }

  /// Appends one warning per type of decoding error so far. `length` is the measured duration.
  void append_warnings(Seconds length, std::vector<std::string>& warnings) const;

 private:
  std::optional<FrameDecoder> frames_;  ///< Set for encoded input.
  std::optional<PcmReader> pcm_;        ///< Set for samples.
  Downmix downmix_;
  std::optional<Seconds> origin_;  ///< Timestamp of the first sample.
  std::optional<Seconds> target_;  ///< Set from a seek until the first block after it.
  Seconds position_;
};

/// Returns the duration of the packets that are present, whatever the header states. Decodes nothing.
Seconds measure_duration(const Input& input);

}  // namespace genrekit::audio
