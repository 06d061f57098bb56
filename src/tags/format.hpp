#pragma once

#include "tags/open_file.hpp"

namespace genrekit::tags {

/// `mpeg` is MP2, MP3 or ADTS AAC.
enum class FileFormat : std::uint8_t {
  other,
  midi,
  mpeg,
  flac,
  mp4,
  vorbis,
  opus,
  speex,
  ogg_flac,
  wav,
  aiff
};

/// Detects the format from the contents, not from the file name.
FileFormat detect_format(const OpenFile& file);

/// Returns the size of the ID3v2 tag at the start of `bytes`, or 0.
std::uint64_t get_id3v2_size(std::string_view bytes);

/// Returns the offset after all leading ID3v2 tags.
std::uint64_t skip_id3v2_tags(const OpenFile& file);

bool has_id3v1(const OpenFile& file);

/// Returns the range between the leading ID3v2 tags and the trailing APE, Lyrics3 and ID3v1 tags.
ByteRange find_stream_range(const OpenFile& file);

}  // namespace genrekit::tags
