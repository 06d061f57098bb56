#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "audio/io/ffmpeg.hpp"
#include "audio/io/source.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

/// An undecoded packet. Times are in the stream's time base.
struct Packet {
  std::string_view bytes;
  std::int64_t timestamp;  ///< May be AV_NOPTS_VALUE.
  std::int64_t duration;
};

/// Demuxes the main audio stream of an input. The format is detected from the contents, and no other file is
/// opened. Error messages omit the path.
class Container {
 public:
  explicit Container(const Input& input, OuterTags tags = OuterTags::hidden);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  [[nodiscard]] std::string_view format_name() const;
  [[nodiscard]] const AVFormatContext& format_context() const { return *format_; }
  [[nodiscard]] const AVStream& stream() const { return *stream_; }

  /// Returns an empty string if there is no artist tag.
  [[nodiscard]] std::string read_artist() const;

  /// Returns the duration in the header, which may be wrong. It is never an estimate from the bit rate.
  [[nodiscard]] std::optional<Seconds> get_stated_duration() const;

  /// Returns null at the end of the stream. The packet is valid until the next call.
  const AVPacket* read_packet();

  /// Passes every remaining packet to `on_packet`. This is faster than calling `read_packet` repeatedly.
  void read_remaining_packets(const std::function<void(const Packet&)>& on_packet);

  /// Returns the duration of the remaining packets without decoding them.
  Seconds measure_remaining_duration();

  /// Seeks to a packet at or before the stream time `time`, if that is faster than reading sequentially.
  void seek(Seconds time);

  /// Converts from the stream's time base.
  [[nodiscard]] Seconds to_seconds(std::int64_t ticks) const;

  /// Returns whether the file is truncated inside a packet. It is valid after the last packet was read.
  [[nodiscard]] bool ends_inside_packet() const;

 private:
  static int read_bytes(void* self, std::uint8_t* buffer, int count);
  static std::int64_t seek_bytes(void* self, std::int64_t offset, int whence);
  void select_stream();

  /// Skips the valid MP3 frames that follow the current packet and end before `time`, passing each to
  /// `on_packet`.
  void skip_mp3_frames(Seconds time, const std::function<void(const Packet&)>& on_packet);

  ByteSource source_;
  std::int64_t offset_ = 0;
  FfmpegPtr<AVIOContext> io_;
  FfmpegPtr<AVFormatContext> format_;
  FfmpegPtr<AVPacket> packet_;
  AVStream* stream_ = nullptr;
  int remaining_skips_ =
      100;  ///< Each skip costs a seek, which is too slow in a file with many corrupt frames.
  bool read_failed_ = false;
  bool is_last_packet_truncated_ = false;
};

}  // namespace genrekit::audio
