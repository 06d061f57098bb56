// Vorbis comments and FLAC metadata blocks.

#include <strings.h>

#include "tags/layout.hpp"

extern "C" {
#include <libavutil/crc.h>
}

namespace genrekit::tags {
namespace {

/// An empty vendor string and a comment count of 0.
const std::string empty_comments(8, '\0');

/// Returns the range of the length-prefixed string at `offset`, including the prefix.
ByteRange find_string_range(std::string_view bytes, std::size_t offset) {
  const ByteRange text{offset, 4 + read_integer(bytes, {offset, 4}, ByteOrder::little)};
  check_structure(text.end() <= bytes.size());
  return text;
}

std::size_t count_strings(std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset < bytes.size(); offset = find_string_range(bytes, offset).end())
    ++count;
  return count;
}

struct FlacBlock {
  static constexpr unsigned comments = 4;
  static constexpr unsigned last_flag = 0x80;

  ByteRange extent;
  unsigned type = 0;
  bool is_last = false;

  [[nodiscard]] std::string encode_type() const {
    return {static_cast<char>(type | (is_last ? last_flag : 0))};
  }
};

FlacBlock read_flac_block(const OpenFile& file, std::uint64_t offset) {
  const std::string header = file.read({offset, 4});
  const unsigned first = read_integer(header, {0, 1}, ByteOrder::big);
  const ByteRange extent{offset, 4 + read_integer(header, {1, 3}, ByteOrder::big)};
  check_structure(extent.end() <= file.size());
  return {extent, first & ~FlacBlock::last_flag, (first & FlacBlock::last_flag) != 0};
}

/// Each frame ends with its CRC-16, so the CRC of any number of complete frames is 0.
void check_flac_frames(const OpenFile& file, ByteRange frames) {
  std::uint32_t crc = 0;
  file.read_blocks(frames, [&](std::string_view block) {
    crc = av_crc(av_crc_get_table(AV_CRC_16_ANSI), crc, reinterpret_cast<const std::uint8_t*>(block.data()),
                 block.size());
  });
  if (crc != 0 || frames.size == 0)
    throw UnsafeEditError("is truncated or corrupt: a FLAC frame fails its checksum");
}

}  // namespace

TagBlock parse_vorbis_comments(std::string bytes) {
  const bool is_new = bytes.empty();
  if (is_new) bytes = empty_comments;
  const ByteRange count_range{find_string_range(bytes, 0).end(), 4};
  const std::size_t count = read_integer(bytes, count_range, ByteOrder::little);
  std::vector<ByteRange> genres;
  std::size_t end = count_range.end();
  for (std::size_t i = 0; i < count; ++i) {
    constexpr std::string_view key = "GENRE=";
    const ByteRange comment = find_string_range(bytes, end);
    if (comment.size >= 4 + key.size() && strncasecmp(&bytes[end + 4], key.data(), key.size()) == 0)
      genres.push_back(comment);
    end = comment.end();
  }
  Field field = is_new ? Field() : concatenate_ranges(bytes, genres);
  return {TagFormat::vorbis, std::move(field), [=, comments = std::move(bytes)](const Field& target) {
            const std::string added = target.value_or("");
            std::string changed = replace_ranges(comments, genres, end, added);
            changed.replace(
                count_range.offset, count_range.size,
                encode_integer(count - genres.size() + count_strings(added), 4, ByteOrder::little));
            return !target && changed == empty_comments ? "" : changed;
          }};
}

Layout parse_flac_layout(const OpenFile& file) {
  constexpr std::size_t max_block_count = 100'000;
  std::vector<FlacBlock> blocks{read_flac_block(file, skip_id3v2_tags(file) + 4)};
  std::size_t comment_index = 0;
  while (!blocks.back().is_last) {
    check_structure(blocks.size() < max_block_count);
    blocks.push_back(read_flac_block(file, blocks.back().extent.end()));
    if (comment_index == 0 && blocks.back().type == FlacBlock::comments) comment_index = blocks.size() - 1;
  }
  // A new comment block is inserted after STREAMINFO.
  const FlacBlock previous = blocks[comment_index > 0 ? comment_index - 1 : 0];
  const FlacBlock comment_block =
      comment_index > 0 ? blocks[comment_index]
                        : FlacBlock{{previous.extent.end(), 0}, FlacBlock::comments, previous.is_last};
  TagBlock block = parse_vorbis_comments(
      comment_index > 0 ? file.read({comment_block.extent.offset + 4, comment_block.extent.size - 4}) : "");
  const Fields fields{{TagFormat::vorbis, block.field}};
  const std::uint64_t audio = blocks.back().extent.end();
  const ByteRange frames{audio, std::max(audio, find_stream_range(file).end()) - audio};
  return {.fields = fields,
          .make_splices =
              [=, tag = std::move(block)](const Fields& target) {
                const std::string comments = tag.render(target.at(TagFormat::vorbis));
                const FlacBlock before{{}, previous.type, comment_block.is_last && comments.empty()};
                std::string header = comment_block.encode_type();
                header += encode_integer(comments.size(), 3, ByteOrder::big);
                return Splices{{{previous.extent.offset, 1}, before.encode_type()},
                               {comment_block.extent, comments.empty() ? "" : header + comments}};
              },
          .hash_audio = [&file, audio] { return file.hash_samples({audio, file.size() - audio}); },
          .audio_ranges = {frames},
          .validate = [&file, frames] { check_flac_frames(file, frames); }};
}

}  // namespace genrekit::tags
