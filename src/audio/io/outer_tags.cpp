#include "audio/io/outer_tags.hpp"

#include <charconv>

namespace genrekit::audio {

std::int64_t parse_id3v2_size(std::string_view header) {
  std::int64_t body_size = 0;
  for (const char digit : header.substr(6, 4)) body_size = body_size * 128 + (digit & 0x7F);
  const bool has_footer = (header[5] & 0x10) != 0;
  return body_size + id3v2_header_bytes * (has_footer ? 2 : 1);
}

std::int64_t parse_trailer_size(std::string_view tail) {
  constexpr std::int64_t lyrics_footer_bytes = 15;
  if (tail.size() != ape_footer_bytes) return 0;
  std::int64_t body_size = 0;
  if (tail.starts_with("APETAGEX")) {
    for (std::size_t i = 15; i >= 12; --i) body_size = body_size * 256 + static_cast<std::uint8_t>(tail[i]);
    const bool has_header = (tail[23] & 0x80) != 0;
    return body_size + (has_header ? ape_footer_bytes : 0);
  }
  if (!tail.ends_with("LYRICS200")) return 0;
  const char* digits = &tail[ape_footer_bytes - lyrics_footer_bytes];
  std::from_chars(digits, digits + 6, body_size);
  return body_size + lyrics_footer_bytes;
}

}  // namespace genrekit::audio
