#pragma once

// Locates the genre in a file. TagLib re-renders a whole tag when saving, which drops or alters unknown
// frames, so the genre is spliced in and every other byte is copied. Padding is neither used nor added, so
// writing the previous field is the exact inverse.

#include "tags/fields.hpp"
#include "tags/format.hpp"

namespace genrekit::tags {

/// The functions reference the OpenFile, which must outlive them. They may throw UnsafeEditError.
struct Layout {
  Fields fields;

  /// Returns the splices that replace `fields` with others of the same tag formats.
  std::function<Splices(const Fields&)> make_splices;

  /// Returns a hash that ignores tags. Journals store it, so its definition must not change.
  std::function<std::uint64_t()> hash_audio;

  std::vector<ByteRange> audio_ranges{};  ///< The ranges to search for unwritten data.

  /// Throws if the structure shows that the file is incomplete, or has offsets that splices would invalidate.
  /// This is separate from parsing, because an earlier edit of such a file must remain undoable.
  std::function<void()> validate;

  bool has_secondary_genre = false;  ///< A genre is stored in a tag that is never edited.
};

/// Each throws UnsafeEditError if the file cannot be parsed.
Layout parse_layout(const OpenFile& file);
Layout parse_mpeg_layout(const OpenFile& file);
Layout parse_flac_layout(const OpenFile& file);
Layout parse_mp4_layout(const OpenFile& file);
Layout parse_ogg_layout(const OpenFile& file, FileFormat codec);
Layout parse_chunk_layout(const OpenFile& file, FileFormat format);

/// A parsed tag.
struct TagBlock {
  TagFormat tag_format;
  Field field;

  /// Returns the tag's bytes with another field, or an empty string if the tag is to be removed.
  std::function<std::string(const Field&)> render;

  bool has_file_offsets = false;  ///< The tag refers to the audio by absolute byte offsets.
};

/// Empty `bytes` yield a new tag. Bytes after the tag are preserved.
TagBlock parse_id3v2_tag(std::string bytes);
TagBlock parse_vorbis_comments(std::string bytes);

/// Throws UnsafeEditError if `has_file_offsets`.
void check_no_file_offsets(bool has_file_offsets);

}  // namespace genrekit::tags
