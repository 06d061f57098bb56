#pragma once

#include <string_view>
#include <vector>

#include "audio/io/source.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

/// Returns the size of the MPEG layer II, layer III or ADTS frame that starts with `header`, or 0.
std::size_t parse_frame_size(std::string_view header);

/// Iterates over MP3 frames by their headers, which is many times faster than FFmpeg's parser.
class Mp3FrameReader {
 public:
  Mp3FrameReader(const ByteSource& source, std::int64_t offset) : source_(source), offset_(offset) {}

  /// Returns the next layer III frame, valid until the next call. It is empty unless a frame with the same
  /// sample rate follows, because FFmpeg's handling of corrupt data depends on the preceding frame.
  std::string_view read_frame();

  /// The duration of each frame read so far.
  [[nodiscard]] Seconds frame_duration() const { return frame_length_; }

  /// The offset of the next frame.
  [[nodiscard]] std::int64_t offset() const { return offset_; }

 private:
  const ByteSource& source_;
  std::int64_t offset_;
  std::vector<std::uint8_t> buffer_;
  std::span<const std::uint8_t> unread_;
  Seconds frame_length_;
};

}  // namespace genrekit::audio
