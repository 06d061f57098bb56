// WAV and AIFF: a list of chunks, each padded to an even length.

#include <algorithm>
#include <array>

#include "tags/layout.hpp"

namespace genrekit::tags {
namespace {

constexpr std::size_t chunk_header_size = 8;
constexpr ByteRange form_size_range{4, 4};

struct Chunk {
  std::string name;
  ByteRange extent;  ///< Includes the header and any padding byte.
  ByteRange body;
};

template <class Read>
std::vector<Chunk> parse_chunks(ByteRange range, ByteOrder order, const Read& read) {
  constexpr std::size_t max_chunk_count = 100'000;
  std::vector<Chunk> chunks;
  for (std::uint64_t offset = range.offset; offset + chunk_header_size <= range.end();
       offset = chunks.back().extent.end()) {
    const std::string header = read({offset, chunk_header_size});
    const ByteRange body{offset + chunk_header_size, read_integer(header, {4, 4}, order)};
    check_structure(body.end() <= range.end() && chunks.size() < max_chunk_count);
    chunks.push_back(
        {header.substr(0, 4), {offset, std::min(body.end() + body.size % 2, range.end()) - offset}, body});
  }
  return chunks;
}

std::string encode_chunk(const std::string& name, const std::string& body, ByteOrder order) {
  if (body.empty()) return "";
  return name + encode_integer(body.size(), 4, order) + body + std::string(body.size() % 2, '\0');
}

bool is_id3(std::string_view name) { return name.starts_with("id3 ") || name.starts_with("ID3 "); }

struct TagChunk {
  std::string name;
  ByteRange extent;
  TagBlock block;
};

std::vector<Chunk> parse_info_items(const std::string& list) {
  return parse_chunks({4, list.size() - 4}, ByteOrder::little,
                      [&](ByteRange range) { return list.substr(range.offset, range.size); });
}

TagBlock parse_info_list(const std::string& list) {
  std::vector<ByteRange> genres;
  for (const Chunk& item : parse_info_items(list)) {
    if (item.name == "IGNR") genres.push_back(item.extent);
  }
  return {TagFormat::riff_info, concatenate_ranges(list, genres),
          [=](const Field& target) { return replace_ranges(list, genres, 4, target.value_or("")); }};
}

bool has_song_fields(const std::string& list) {
  static constexpr std::array<std::string_view, 6> song_items{"INAM", "IART", "IPRD", "ICMT", "ICRD", "IPRT"};
  return std::ranges::any_of(parse_info_items(list),
                             [](const Chunk& item) { return std::ranges::contains(song_items, item.name); });
}

/// Returns the first ID3 chunk and the first INFO list. Players read either, so both store the genre.
std::vector<TagChunk> find_tag_chunks(const OpenFile& file, const std::vector<Chunk>& chunks,
                                      FileFormat format) {
  std::vector<TagChunk> tags;
  bool info_has_song_fields = false;
  const auto info = std::ranges::find_if(chunks, [&](const Chunk& chunk) {
    return chunk.name == "LIST" && chunk.body.size >= 4 && file.read({chunk.body.offset, 4}) == "INFO";
  });
  if (format == FileFormat::wav && info != chunks.end()) {
    const std::string list = file.read(info->body);
    tags.push_back({info->name, info->extent, parse_info_list(list)});
    info_has_song_fields = has_song_fields(list);
  }
  if (const auto id3 = std::ranges::find_if(chunks, is_id3, &Chunk::name); id3 != chunks.end()) {
    tags.push_back({id3->name, id3->extent, parse_id3v2_tag(file.read(id3->body))});
  } else if (!info_has_song_fields) {  // Otherwise players would prefer the new tag, which has no title.
    // No chunk can be appended after a last chunk that lacks its padding byte.
    const ByteRange last = chunks.back().extent;
    const ByteRange insertion_point{last.size % 2 == 0 ? last.end() : last.offset, 0};
    tags.push_back({format == FileFormat::wav ? "id3 " : "ID3 ", insertion_point, parse_id3v2_tag("")});
  }
  return tags;
}

/// A recorder that did not update its header leaves samples where chunks, or nothing, should follow.
void check_no_stray_samples(const OpenFile& file, const std::vector<Chunk>& chunks) {
  const auto has_text_name = [](const Chunk& chunk) {
    return std::ranges::all_of(chunk.name, [](char letter) { return letter >= ' ' && letter <= '~'; });
  };
  const auto stray = std::ranges::find_if_not(chunks, has_text_name);
  const std::uint64_t end = stray != chunks.end() ? stray->extent.offset : chunks.back().extent.end();
  if (const std::uint64_t actual = find_stream_range(file).end(); actual > end + end % 2)
    throw UnsafeEditError("has a stale header: {} bytes at offset {} belong to no chunk", actual - end, end);
}

}  // namespace

Layout parse_chunk_layout(const OpenFile& file, FileFormat format) {
  const ByteOrder order = format == FileFormat::wav ? ByteOrder::little : ByteOrder::big;
  const std::uint64_t form_size =
      read_integer(file.read_available({0, chunk_header_size}), form_size_range, order);
  const std::uint64_t end = chunk_header_size + form_size;
  const std::string next_name = file.read_available({end + end % 2, 4});
  check_structure(form_size >= 4 && end <= file.size() && !is_id3(next_name) && next_name != "LIST");
  const std::vector<Chunk> chunks = parse_chunks({chunk_header_size + 4, form_size - 4}, order,
                                                 [&](ByteRange range) { return file.read(range); });
  const auto audio = std::ranges::find(chunks, format == FileFormat::wav ? "data" : "SSND", &Chunk::name);
  check_structure(audio != chunks.end());

  std::vector<TagChunk> tag_chunks = find_tag_chunks(file, chunks, format);
  Fields fields;
  for (const TagChunk& tag : tag_chunks) fields[tag.block.tag_format] = tag.block.field;
  const bool has_file_offsets =
      std::ranges::any_of(tag_chunks, [](const TagChunk& tag) { return tag.block.has_file_offsets; });
  return {.fields = fields,
          .make_splices =
              [=, tags = std::move(tag_chunks)](const Fields& target) {
                Splices splices;
                std::uint64_t size = form_size;
                for (const auto& [name, extent, block] : tags) {
                  splices.push_back(
                      {extent, encode_chunk(name, block.render(target.at(block.tag_format)), order)});
                  size += splices.back().inserted.size() - extent.size;
                }
                splices.push_back({form_size_range, encode_integer(size, 4, order)});
                return splices;
              },
          .hash_audio = [&file, samples = audio->body] { return file.hash_samples(samples); },
          .audio_ranges = {audio->body},
          .validate =
              [=, &file] {
                check_no_file_offsets(has_file_offsets);
                check_no_stray_samples(file, chunks);
              }};
}

}  // namespace genrekit::tags
