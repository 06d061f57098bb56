#include <algorithm>

#include "tags/layout.hpp"

namespace genrekit::tags {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t id3_header_size = 10;
constexpr unsigned unsynchronization_flag = 0x80;
constexpr unsigned extended_header_flag = 0x40;

struct FrameSyntax {
  std::string_view genre_name;  ///< The size field has as many bytes as the frame id.
  std::size_t header;
  ByteOrder order;
};

struct FrameScan {
  std::vector<ByteRange> genres;
  std::size_t end = 0;  ///< The offset of the padding or of the first invalid frame.
  bool is_complete = false;
  bool has_file_offsets = false;
};

bool is_frame_name(std::string_view name) {
  // Some taggers pad the three-letter ids of version 2.2 to four bytes.
  return name.substr(0, 3).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == name.npos;
}

/// A CHAP frame has an identifier, two times, and two byte offsets that are usually unset.
bool has_chapter_offsets(std::string_view payload) {
  const std::size_t offset = payload.find('\0') + 1 + 8;
  const auto is_set = [&](std::size_t position) {
    const std::uint64_t value = read_integer(payload, {position, 4}, ByteOrder::big);
    return value != 0 && value != UINT32_MAX;
  };
  return offset + 8 <= payload.size() && (is_set(offset) || is_set(offset + 4));
}

FrameScan scan_frames(std::string_view body, std::size_t start, const FrameSyntax& syntax) {
  FrameScan frames{{}, start};
  const std::size_t width = syntax.genre_name.size();
  while (frames.end + syntax.header <= body.size()) {
    const std::string_view name = body.substr(frames.end, width);
    const ByteRange frame{frames.end,
                          syntax.header + read_integer(body, {frames.end + width, width}, syntax.order)};
    if (!is_frame_name(name) || frame.end() > body.size()) break;
    if (name == syntax.genre_name) frames.genres.push_back(frame);
    const std::string_view payload = body.substr(frame.offset + syntax.header, frame.size - syntax.header);
    frames.has_file_offsets |= name == "ASPI" || (name == "CHAP" && has_chapter_offsets(payload));
    frames.end = frame.end();
  }
  frames.is_complete = body.find_first_not_of('\0', frames.end) == body.npos;
  return frames;
}

FrameScan find_genre_frames(std::string_view body, std::size_t start, TagFormat tag_format) {
  const FrameSyntax syntax = tag_format == TagFormat::id3v22   ? FrameSyntax{"TCO", 6, ByteOrder::big}
                             : tag_format == TagFormat::id3v23 ? FrameSyntax{"TCON", 10, ByteOrder::big}
                                                               : FrameSyntax{"TCON", 10, ByteOrder::syncsafe};
  FrameScan frames = scan_frames(body, start, syntax);
  if (frames.is_complete) return frames;
  // Old versions of iTunes wrote version 2.3 frame sizes in version 2.4 tags.
  if (FrameScan other = scan_frames(body, start, {syntax.genre_name, syntax.header, ByteOrder::big});
      other.is_complete)
    return other;
  if (body.find(syntax.genre_name, frames.end) != body.npos)
    throw UnsafeEditError("has a corrupt ID3 frame at offset {}, before its genre", frames.end);
  return frames;
}

std::size_t parse_extended_header_size(std::string_view body, TagFormat tag_format) {
  if (tag_format == TagFormat::id3v22) throw UnsafeEditError("has a compressed ID3 tag");
  const bool is_version3 = tag_format == TagFormat::id3v23;
  const std::uint64_t checksum_flag = is_version3 ? 0x8000 : 0x20;
  if ((read_integer(body, {4, 2}, ByteOrder::big) & checksum_flag) != 0)
    throw UnsafeEditError("has an ID3 tag with a checksum");
  const std::size_t size = is_version3 ? 4 + read_integer(body, {0, 4}, ByteOrder::big)
                                       : read_integer(body, {0, 4}, ByteOrder::syncsafe);
  check_structure(size <= body.size());
  return size;
}

/// Unsynchronization inserts a zero after each 0xFF that could be mistaken for an MPEG sync word.
bool is_stuffing(std::string_view stored, std::size_t offset) {
  return offset > 0 && offset < stored.size() && stored[offset] == '\0' && stored[offset - 1] == '\xFF';
}

std::string decode_unsynchronization(std::string_view stored) {
  std::string decoded;
  for (std::size_t offset = 0; offset < stored.size(); ++offset) {
    if (!is_stuffing(stored, offset)) decoded += stored[offset];
  }
  return decoded;
}

std::string encode_unsynchronization(std::string_view decoded) {
  constexpr std::uint8_t sync_bits = 0xE0;
  std::string stored;
  for (std::size_t offset = 0; offset < decoded.size(); ++offset) {
    stored += decoded[offset];
    const std::uint8_t next = offset + 1 < decoded.size() ? decoded[offset + 1] : 0;
    if (decoded[offset] == '\xFF' && (next == 0 || next >= sync_bits)) stored += '\0';
  }
  return stored;
}

/// Converts ascending `ranges` from decoded offsets to offsets in `stored`.
void map_to_stored_offsets(std::vector<ByteRange>& ranges, std::string_view stored) {
  std::size_t offset = 0;
  std::size_t decoded_count = 0;
  const auto advance_to = [&](std::size_t decoded_offset) {
    for (; decoded_count < decoded_offset; ++decoded_count) offset += is_stuffing(stored, offset + 1) ? 2 : 1;
    return offset;
  };
  for (ByteRange& range : ranges) {
    const std::size_t first = advance_to(range.offset);
    range = {first, advance_to(range.end()) - first};
  }
}

}  // namespace

TagBlock parse_id3v2_tag(std::string bytes) {
  const bool is_new = bytes.empty();
  if (is_new) bytes = "ID3\3\0\0\0\0\0\0"sv;  // Every player reads version 2.3.
  const std::size_t size = get_id3v2_size(bytes);
  check_structure(size > 0 && size <= bytes.size());
  const auto version = read_integer(bytes, {3, 1}, ByteOrder::big);
  if (version < 2 || version > 4)
    throw UnsafeEditError("has an ID3 tag of the unknown version 2.{}", version);
  const TagFormat tag_format = version == 2   ? TagFormat::id3v22
                               : version == 3 ? TagFormat::id3v23
                                              : TagFormat::id3v24;
  const auto flags = read_integer(bytes, {5, 1}, ByteOrder::big);
  // Version 2.4 unsynchronizes each frame separately, and frame sizes include the inserted bytes.
  const bool is_unsynchronized = (flags & unsynchronization_flag) != 0 && tag_format != TagFormat::id3v24;

  std::string stored = bytes.substr(id3_header_size, read_integer(bytes, {6, 4}, ByteOrder::syncsafe));
  const std::string decoded = is_unsynchronized ? decode_unsynchronization(stored) : "";
  const std::string_view body = is_unsynchronized ? decoded : stored;
  const std::size_t start =
      (flags & extended_header_flag) != 0 ? parse_extended_header_size(body, tag_format) : 0;
  const FrameScan scan = find_genre_frames(body, start, tag_format);
  std::vector<ByteRange> genres = scan.genres;
  Field field = is_new ? Field() : concatenate_ranges(body, genres);
  // A new frame is inserted first, so that a reader that stops at a corrupt frame still finds it.
  if (genres.empty()) genres.push_back({start, 0});
  if (is_unsynchronized) map_to_stored_offsets(genres, stored);

  const bool has_footer = size > id3_header_size + stored.size();
  return {tag_format, std::move(field),
          [=, version_and_flags = bytes.substr(3, 3), trailing_bytes = bytes.substr(size),
           frames = std::move(stored)](const Field& target) {
            const std::string frame = target.value_or("");
            const std::string changed = replace_ranges(
                frames, genres, 0, is_unsynchronized ? encode_unsynchronization(frame) : frame);
            if (!target && changed.empty() && trailing_bytes.empty()) return std::string();
            const std::string header =
                version_and_flags + encode_integer(changed.size(), 4, ByteOrder::syncsafe);
            return "ID3" + header + changed + (has_footer ? "3DI" + header : "") + trailing_bytes;
          },
          scan.has_file_offsets};
}

void check_no_file_offsets(bool has_file_offsets) {
  if (has_file_offsets)
    throw UnsafeEditError("has CHAP, ASPI or iloc byte offsets, which a genre would invalidate");
}

}  // namespace genrekit::tags
