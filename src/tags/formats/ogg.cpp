#include <algorithm>

#include "core/hash.hpp"
#include "tags/layout.hpp"

extern "C" {
#include <libavutil/crc.h>
}

namespace genrekit::tags {
namespace {

// Fields of a page header. The segment lengths follow it, and a length below 255 ends a packet.
constexpr std::size_t flags_offset = 5;
constexpr ByteRange granule_range{6, 8};
constexpr ByteRange serial_range{14, 4};
constexpr ByteRange sequence_range{18, 4};
constexpr ByteRange checksum_range{22, 4};
constexpr std::size_t page_header_size = 27;
constexpr std::size_t max_segment_size = 255;
constexpr char continued_flag = 1;
constexpr char end_of_stream_flag = 4;

struct Page {
  ByteRange extent;
  std::string header;
  std::string lengths;

  [[nodiscard]] std::uint64_t read_field(ByteRange range) const {
    return read_integer(header, range, ByteOrder::little);
  }
  [[nodiscard]] ByteRange body() const {
    const std::size_t header_bytes = page_header_size + lengths.size();
    return {extent.offset + header_bytes, extent.size - header_bytes};
  }
};

bool ends_packet(char length) { return static_cast<std::uint8_t>(length) < max_segment_size; }

std::size_t sum_lengths(std::string_view lengths) {
  std::size_t sum = 0;
  for (const char length : lengths) sum += static_cast<std::uint8_t>(length);
  return sum;
}

std::optional<Page> read_page(const OpenFile& file, std::uint64_t offset) {
  const std::string start = file.read_available({offset, page_header_size + max_segment_size});
  if (start.size() < page_header_size || !start.starts_with("OggS")) return {};
  const std::size_t segments = static_cast<std::uint8_t>(start[page_header_size - 1]);
  const std::string lengths = start.substr(page_header_size, segments);
  const ByteRange extent{offset, page_header_size + segments + sum_lengths(lengths)};
  if (extent.end() > file.size()) return {};
  return Page{extent, start.substr(0, page_header_size), lengths};
}

void write_field(std::string& page, ByteRange range, std::uint64_t number) {
  page.replace(range.offset, range.size, encode_integer(number, range.size, ByteOrder::little));
}

std::string renumber_page(std::string page, std::uint64_t sequence) {
  write_field(page, sequence_range, sequence);
  write_field(page, checksum_range, 0);
  const std::uint32_t swapped = av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0,
                                       reinterpret_cast<const std::uint8_t*>(page.data()), page.size());
  return page.replace(checksum_range.offset, checksum_range.size, encode_integer(swapped, 4, ByteOrder::big));
}

/// The pages between the first page and the audio. Their first packet contains the comments.
struct HeaderPages {
  std::vector<Page> pages;
  std::string prefix;  ///< The bytes of the packet that precede the comments.
  std::string comments;
  std::string other_lengths;
  std::string other_packets;
};

HeaderPages read_headers(const OpenFile& file, FileFormat codec) {
  const std::optional<Page> first = read_page(file, 0);
  check_structure(first.has_value());
  HeaderPages headers;
  std::string lengths;
  std::string bodies;
  const std::ptrdiff_t min_packet_count = codec == FileFormat::vorbis ? 2 : 1;
  std::ptrdiff_t packet_count = 0;
  for (std::uint64_t offset = first->extent.end();
       packet_count < min_packet_count || !ends_packet(lengths.back());) {
    const std::optional<Page> page = read_page(file, offset);
    check_structure(page && !page->lengths.empty());
    if (page->read_field(serial_range) != first->read_field(serial_range))
      throw UnsafeEditError("has several multiplexed Ogg streams");
    check_structure(page->read_field(granule_range) == 0 || page->read_field(granule_range) == UINT64_MAX);
    packet_count += std::ranges::count_if(page->lengths, ends_packet);
    lengths += page->lengths;
    bodies += file.read(page->body());
    headers.pages.push_back(*page);
    offset = page->extent.end();
  }
  const std::size_t segments = std::ranges::find_if(lengths, ends_packet) - lengths.begin() + 1;
  const std::size_t size = sum_lengths(lengths.substr(0, segments));
  const std::string_view name = codec == FileFormat::vorbis ? "\3vorbis"
                                : codec == FileFormat::opus ? "OpusTags"
                                                            : "";
  const std::size_t prefix = codec == FileFormat::ogg_flac ? 4 : name.size();
  check_structure(size > prefix && bodies.starts_with(name));
  headers.prefix = bodies.substr(0, prefix);
  headers.comments = bodies.substr(prefix, size - prefix);
  headers.other_lengths = lengths.substr(segments);
  headers.other_packets = bodies.substr(size);
  return headers;
}

/// Each page keeps its segment count, and the last page absorbs the difference.
std::vector<std::string> paginate_headers(const HeaderPages& headers, const std::string& packet) {
  const std::string all_lengths =
      std::string(packet.size() / max_segment_size, static_cast<char>(max_segment_size)) +
      static_cast<char>(packet.size() % max_segment_size) + headers.other_lengths;
  const std::string bodies = packet + headers.other_packets;
  std::vector<std::string> pages;
  for (std::size_t segment = 0, offset = 0; segment < all_lengths.size();) {
    const Page& old = headers.pages[std::min(pages.size(), headers.pages.size() - 1)];
    const std::string lengths =
        all_lengths.substr(segment, &old == &headers.pages.back() ? max_segment_size : old.lengths.size());
    std::string page = old.header;
    const bool continues = segment > 0 && !ends_packet(all_lengths[segment - 1]);
    page[flags_offset] =
        static_cast<char>((page[flags_offset] & ~continued_flag) | (continues ? continued_flag : 0));
    // A page on which no packet ends has a granule position of -1.
    if (const bool ends = std::ranges::any_of(lengths, ends_packet);
        ends != std::ranges::any_of(old.lengths, ends_packet))
      write_field(page, granule_range, ends ? 0 : UINT64_MAX);
    page.back() = static_cast<char>(lengths.size());
    page += lengths + bodies.substr(offset, sum_lengths(lengths));
    pages.push_back(
        renumber_page(std::move(page), headers.pages.front().read_field(sequence_range) + pages.size()));
    segment += lengths.size();
    offset += sum_lengths(lengths);
  }
  return pages;
}

Splices make_packet_splices(const OpenFile& file, const HeaderPages& headers, const std::string& packet) {
  const Page& first = headers.pages.front();
  const std::uint64_t audio = headers.pages.back().extent.end();
  const std::vector<std::string> pages = paginate_headers(headers, packet);
  Splices splices{{{first.extent.offset, audio - first.extent.offset}, ""}};
  for (const std::string& page : pages) splices.front().inserted += page;
  if (pages.size() == headers.pages.size()) return splices;
  for (auto page = read_page(file, audio);
       page && page->read_field(serial_range) == first.read_field(serial_range);
       page = read_page(file, page->extent.end())) {
    const std::uint64_t sequence = page->read_field(sequence_range) + pages.size() - headers.pages.size();
    splices.push_back({{page->extent.offset, page_header_size},
                       renumber_page(file.read(page->extent), sequence).substr(0, page_header_size)});
  }
  return splices;
}

/// Hashes only the page bodies, because other taggers renumber or repaginate pages.
std::uint64_t hash_bodies(const OpenFile& file, std::uint64_t start) {
  constexpr std::size_t block = 1 << 16;
  std::uint64_t hash = 0;
  std::string buffer;
  for (auto page = read_page(file, start); page; page = read_page(file, page->extent.end())) {
    buffer += file.read(page->body());
    if (buffer.size() < block) continue;
    hash = hash_bytes(std::string_view(buffer).substr(0, block), hash);
    buffer.erase(0, block);
  }
  return hash_bytes(buffer, hash);
}

/// The checksums also detect holes, which the padding packet of Ogg FLAC would resemble.
void check_pages(const OpenFile& file) {
  std::uint64_t end = 0;
  bool has_ended = false;
  while (const std::optional<Page> page = read_page(file, end)) {
    const std::string bytes = file.read(page->extent);
    if (renumber_page(bytes, page->read_field(sequence_range)) != bytes) break;
    has_ended = (page->header[flags_offset] & end_of_stream_flag) != 0;
    end = page->extent.end();
  }
  if (!has_ended || end < find_stream_range(file).end())
    throw UnsafeEditError("is truncated or corrupt: its valid Ogg pages stop at offset {}", end);
}

}  // namespace

Layout parse_ogg_layout(const OpenFile& file, FileFormat codec) {
  HeaderPages header_pages = read_headers(file, codec);
  TagBlock block = parse_vorbis_comments(std::move(header_pages.comments));
  const Fields fields{{TagFormat::vorbis, block.field}};
  const std::uint64_t audio = header_pages.pages.back().extent.end();
  return {
      .fields = fields,
      .make_splices =
          [&file, codec, headers = std::move(header_pages), tag = std::move(block)](const Fields& target) {
            const std::string comments = tag.render(target.at(TagFormat::vorbis).value_or(""));
            std::string prefix = headers.prefix;
            if (codec == FileFormat::ogg_flac)
              prefix.replace(1, 3, encode_integer(comments.size(), 3, ByteOrder::big));
            return make_packet_splices(file, headers, prefix + comments);
          },
      .hash_audio = [&file, audio] { return hash_bodies(file, audio); },
      .validate = [&file] { check_pages(file); }};
}

}  // namespace genrekit::tags
