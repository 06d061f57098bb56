#include <algorithm>

#include "audio/io/mp3_frames.hpp"
#include "audio/io/outer_tags.hpp"
#include "tags/layout.hpp"

namespace genrekit::tags {
namespace {

constexpr std::string_view no_id3v1_genre = "\xFF";
constexpr std::uint64_t lookahead_size = audio::id3v2_header_bytes;  // Also covers every frame header.

ByteRange skip_zero_padding(const OpenFile& file, ByteRange range) {
  const std::size_t zero_count = file.read_available({range.offset, 1 << 14}).find_first_not_of('\0');
  return zero_count < range.size ? ByteRange{range.offset + zero_count, range.size - zero_count} : range;
}

/// TagLib reads only the first ID3v2 tag, while other programs read any of them.
std::vector<TagBlock> parse_later_tags(const OpenFile& file, std::uint64_t offset) {
  std::vector<TagBlock> tags;
  for (std::uint64_t size = 0; (size = get_id3v2_size(file.read_available({offset, lookahead_size}))) > 0;
       offset += size)
    tags.push_back(parse_id3v2_tag(file.read({offset, size})));
  return tags;
}

struct FrameChain {
  std::uint64_t frame_count = 0;
  std::uint64_t end = 0;  ///< Of the last frame that directly follows another. It may exceed the file size.
};

FrameChain follow_frames(const OpenFile& file, std::uint64_t start) {
  FrameChain chain{.end = start};
  std::string block;
  for (std::uint64_t offset = start, expected = start, block_offset = start; offset < file.size();) {
    if (std::min(offset + lookahead_size, file.size()) > block_offset + block.size())
      block = file.read_available({block_offset = offset, 1 << 18});
    const std::string_view header = std::string_view(block).substr(offset - block_offset, lookahead_size);
    const std::uint64_t frame_size = audio::parse_frame_size(header);
    const std::uint64_t size = frame_size > 0 ? frame_size : get_id3v2_size(header);
    if (size == 0 || (offset != expected && offset + size > file.size())) {
      ++offset;
      continue;
    }
    if (offset == expected) chain.end = offset + size;
    chain.frame_count += frame_size > 0 ? 1 : 0;
    expected = offset += size;
  }
  return chain;
}

void check_last_frame(const OpenFile& file, ByteRange frames) {
  if (frames.end() < file.size()) return;  // A trailing tag shows that the end of the file is present.
  const FrameChain chain = follow_frames(file, frames.offset);
  const std::string tail = file.read_available({chain.end, lookahead_size});
  if (chain.end > file.size() || (tail.starts_with('\xFF') && tail.size() < lookahead_size))
    throw UnsafeEditError("is truncated inside its last frame");
  for (const std::string_view signature : {"TAG", "APETAGEX", "LYRICS", "ID3"}) {
    if (!tail.empty() && (tail.starts_with(signature) || signature.starts_with(tail)))
      throw UnsafeEditError("is truncated inside the tag at offset {}", chain.end);
  }
  // A Xing header has flags, a frame count that excludes its own frame, and a byte count.
  const std::string first_frame = file.read_available({frames.offset, 56});
  const std::size_t xing = std::min(first_frame.find("Xing"), first_frame.find("Info"));
  if (xing == first_frame.npos || xing + 16 > first_frame.size()) return;
  const auto read_word = [&](std::size_t index) {
    return read_integer(first_frame, {xing + 4 * index, 4}, ByteOrder::big);
  };
  if ((read_word(1) & 3U) == 3 && chain.frame_count <= read_word(2) && frames.size < read_word(3))
    throw UnsafeEditError("is truncated: it has {} bytes of frames, expected {}", frames.size, read_word(3));
}

}  // namespace

Layout parse_mpeg_layout(const OpenFile& file) {
  const ByteRange first_tag{0, get_id3v2_size(file.read_available({0, lookahead_size}))};
  const std::vector<TagBlock> later_tags = parse_later_tags(file, first_tag.size);
  const ByteRange genre_byte{file.size() - 1, 1};
  Fields fields;
  if (has_id3v1(file)) {
    const std::string byte = file.read(genre_byte);
    fields[TagFormat::id3v1] = byte == no_id3v1_genre ? "" : byte;
  }
  TagBlock block = parse_id3v2_tag(file.read(first_tag));
  // Players would prefer a new ID3v2 tag, which has no title, to the ID3v1 tag.
  if (first_tag.size > 0 || fields.empty()) fields[block.tag_format] = block.field;
  const bool has_file_offsets =
      block.has_file_offsets || std::ranges::any_of(later_tags, &TagBlock::has_file_offsets);
  const ByteRange padded = find_stream_range(file);
  const ByteRange frames = skip_zero_padding(file, padded);
  // Leading zeros are padding only if a frame follows them. Otherwise they may be a hole.
  const bool starts_with_frame =
      audio::parse_frame_size(file.read_available({frames.offset, lookahead_size})) > 0;
  return {.fields = fields,
          .make_splices =
              [=, tag = std::move(block)](const Fields& target) {
                Splices splices;
                if (target.contains(tag.tag_format))
                  splices.push_back({first_tag, tag.render(target.at(tag.tag_format))});
                if (target.contains(TagFormat::id3v1)) {
                  const std::string byte = target.at(TagFormat::id3v1).value_or("");
                  splices.push_back({genre_byte, byte.empty() ? std::string(no_id3v1_genre) : byte});
                }
                return splices;
              },
          .hash_audio = [&file, frames] { return file.hash_samples(frames); },
          .audio_ranges = {starts_with_frame ? frames : padded},
          .validate =
              [=, &file] {
                check_no_file_offsets(has_file_offsets);
                check_last_frame(file, frames);
              },
          .has_secondary_genre = std::ranges::any_of(
              later_tags, [](const TagBlock& tag) { return contains_genre(tag.tag_format, tag.field); })};
}

}  // namespace genrekit::tags
