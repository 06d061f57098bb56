#pragma once

// Sizes of the tags before and after an audio stream. Content hashes in models and journals depend on these
// results, so they must not change.

#include <cstdint>
#include <string_view>

namespace genrekit::audio {

inline constexpr std::int64_t id3v1_bytes = 128;
inline constexpr std::int64_t id3v2_header_bytes = 10;
inline constexpr std::int64_t ape_footer_bytes = 32;

/// Returns the total size of an ID3v2 tag from its header or its footer, which have the same layout.
std::int64_t parse_id3v2_size(std::string_view header);

/// Returns the total size of the APE or Lyrics3 tag whose last `ape_footer_bytes` bytes are `tail`, or 0.
std::int64_t parse_trailer_size(std::string_view tail);

}  // namespace genrekit::audio
