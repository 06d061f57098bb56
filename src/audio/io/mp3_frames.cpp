#include "audio/io/mp3_frames.hpp"

#include <algorithm>
#include <array>

namespace genrekit::audio {
namespace {

constexpr std::size_t header_bytes = 4;
constexpr std::size_t max_frame_bytes = 1441;
constexpr std::size_t max_buffer_bytes = 1 << 17;

struct FrameHeader {
  std::size_t frame_bytes = 0;  ///< 0 for an invalid header or a free-format bit rate.
  Seconds duration{};
};

FrameHeader parse_header(std::span<const std::uint8_t> bytes, unsigned layer = 3) {
  static constexpr std::array<std::size_t, 16> layer2_kilobits{0,   32,  48,  56,  64,  80,  96,  112,
                                                               128, 160, 192, 224, 256, 320, 384, 0};
  static constexpr std::array<std::size_t, 16> mpeg1_kilobits{0,   32,  40,  48,  56,  64,  80,  96,
                                                              112, 128, 160, 192, 224, 256, 320, 0};
  static constexpr std::array<std::size_t, 16> mpeg2_kilobits{0,  8,  16, 24,  32,  40,  48,  56,
                                                              64, 80, 96, 112, 128, 144, 160, 0};
  static constexpr std::array<std::size_t, 4> mpeg1_rates{44100, 48000, 32000, 0};
  static constexpr std::array<std::size_t, 4> rate_quarters{1, 0, 2, 4};  // MPEG 2.5, reserved, 2 and 1.
  constexpr unsigned sync_and_layer = 0xE6;
  const unsigned expected_bits = 0xE0 | (4 - layer) << 1U;
  if (bytes.size() < header_bytes || bytes[0] != 0xFF || (bytes[1] & sync_and_layer) != expected_bits)
    return {};
  const std::size_t quarters = rate_quarters[bytes[1] >> 3U & 3U];
  const bool is_mpeg1 = quarters == 4;
  const std::size_t rate = mpeg1_rates[bytes[2] >> 2U & 3U] * quarters / 4;
  const std::size_t kilobits = (!is_mpeg1    ? mpeg2_kilobits
                                : layer == 2 ? layer2_kilobits
                                             : mpeg1_kilobits)[bytes[2] >> 4U];
  if (rate == 0 || kilobits == 0) return {};
  const std::size_t samples = is_mpeg1 || layer == 2 ? 1152 : 576;
  const std::size_t padding = bytes[2] >> 1U & 1U;
  return {samples * kilobits * 1000 / 8 / rate + padding, Seconds(static_cast<double>(samples) / rate)};
}

}  // namespace

std::size_t parse_frame_size(std::string_view header) {
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(header.data()), header.size());
  const bool is_adts = bytes.size() >= 7 && bytes[0] == 0xFF && (bytes[1] & 0xF6U) == 0xF0;
  if (is_adts) return (bytes[3] & 3U) << 11U | unsigned{bytes[4]} << 3U | bytes[5] >> 5U;
  return std::max(parse_header(bytes, 2).frame_bytes, parse_header(bytes, 3).frame_bytes);
}

std::string_view Mp3FrameReader::read_frame() {
  if (unread_.size() < max_frame_bytes + header_bytes) {
    // The buffer starts small, because a corrupt file may have few consecutive frames.
    buffer_.resize(std::clamp(4 * buffer_.size(), 2 * max_frame_bytes, max_buffer_bytes));
    unread_ = std::span(buffer_).first(std::max<std::int64_t>(source_.read(offset_, buffer_), 0));
  }
  const auto [size, duration] = parse_header(unread_);
  if (size == 0 || size > unread_.size() || parse_header(unread_.subspan(size)).duration != duration)
    return {};
  const std::string_view frame(reinterpret_cast<const char*>(unread_.data()), size);
  frame_length_ = duration;
  unread_ = unread_.subspan(size);
  offset_ += static_cast<std::int64_t>(size);
  return frame;
}

}  // namespace genrekit::audio
