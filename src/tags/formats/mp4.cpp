// MP4 consists of nested boxes. The sample tables in `moov` contain absolute file offsets.

#include <algorithm>
#include <array>

#include "tags/layout.hpp"

namespace genrekit::tags {
namespace {

using namespace std::string_view_literals;

struct Box {
  std::string name;
  ByteRange extent;
  ByteRange body;
};

using Boxes = std::vector<Box>;

template <class Read>
Boxes parse_boxes(ByteRange range, const Read& read) {
  constexpr std::size_t max_box_count = 1'000'000;
  Boxes boxes;
  for (std::uint64_t offset = range.offset; offset + 8 <= range.end(); offset = boxes.back().extent.end()) {
    const std::string header = read({offset, 16});
    const std::uint64_t stated_size = read_integer(header, {0, 4}, ByteOrder::big);
    const std::uint64_t header_size = stated_size == 1 ? 16 : 8;
    const std::uint64_t size = stated_size == 1   ? read_integer(header, {8, 8}, ByteOrder::big)
                               : stated_size == 0 ? range.end() - offset
                                                  : stated_size;
    check_structure(size >= header_size && size <= range.end() - offset && boxes.size() < max_box_count);
    boxes.push_back({header.substr(4, 4), {offset, size}, {offset + header_size, size - header_size}});
  }
  return boxes;
}

Boxes parse_children(std::string_view bytes, ByteRange range) {
  return parse_boxes(range,
                     [&](ByteRange part) { return std::string(bytes.substr(part.offset, part.size)); });
}

std::string encode_box(std::string_view name, std::string_view body) {
  return encode_integer(body.size() + 8, 4, ByteOrder::big).append(name).append(body);
}

struct BoxLevel {
  std::string_view name;
  std::string_view empty_body;  ///< The body of a box without children.
};

/// The path from `moov` to the item list.
constexpr std::array<BoxLevel, 3> levels{
    {{"udta", ""},
     {"meta", "\0\0\0\0\0\0\0\x21hdlr\0\0\0\0\0\0\0\0mdirappl\0\0\0\0\0\0\0\0\0"sv},
     {"ilst", ""}}};

/// If a file has only the outer boxes, its field is one byte with their count, so that undo preserves them.
Field encode_depth(std::size_t depth) {
  return depth == 0 ? Field() : std::string(1, static_cast<char>(depth));
}

std::size_t count_retained_levels(const Field& field) {
  return !field ? 0 : field->size() == 1 ? field->front() : levels.size();
}

/// `body` belongs to the parent of `levels[depth]`.
TagBlock parse_item_list(std::string body, std::size_t depth) {
  const bool in_meta = depth == 2;
  const std::size_t version_size = in_meta ? 4 : 0;
  if (in_meta && body.find("hdlr\0\0\0\0\0\0\0\0mdir"sv, 8) == body.npos)
    throw UnsafeEditError("has a 'meta' box whose handler is not 'mdir' (iTunes tags)");
  const Boxes boxes = parse_children(body, {version_size, body.size() - version_size});
  const std::size_t end = boxes.empty() ? version_size : boxes.back().extent.end();
  std::vector<ByteRange> ranges;
  if (depth == levels.size()) {
    for (const Box& box : boxes) {
      if (box.name == "\251gen" || box.name == "gnre") ranges.push_back(box.extent);
    }
    return {TagFormat::mp4, concatenate_ranges(body, ranges), [=](const Field& target) {
              return replace_ranges(body, ranges, end,
                                    count_retained_levels(target) == levels.size() ? *target : "");
            }};
  }
  const BoxLevel level = levels[depth];
  const auto box = std::ranges::find(boxes, level.name, &Box::name);
  if (box != boxes.end()) ranges.push_back(box->extent);
  TagBlock child = parse_item_list(
      ranges.empty() ? std::string(level.empty_body) : concatenate_ranges(body, {box->body}), depth + 1);
  Field field = ranges.empty() ? encode_depth(depth) : child.field;
  return {TagFormat::mp4, std::move(field),
          [=, outer = std::move(body), inner = std::move(child)](const Field& target) {
            const std::string changed = inner.render(target);
            return replace_ranges(outer, ranges, end,
                                  depth >= count_retained_levels(target) && changed == level.empty_body
                                      ? ""
                                      : encode_box(level.name, changed));
          }};
}

/// Offsets at or after `from` change by `delta`.
struct OffsetShift {
  std::uint64_t from = 0;
  std::uint64_t delta = 0;  ///< Modulo 2^64.
};

struct OffsetTable {
  ByteRange first;
  std::uint64_t count = 0;
  std::uint64_t stride = 0;
};

/// Locates the absolute file offsets that `box` contains.
OffsetTable find_offset_table(std::string_view bytes, const Box& box) {
  const std::uint64_t offset = box.body.offset;
  const auto read_word = [&](std::uint64_t index) {
    return read_integer(bytes, {offset + 4 * index, 4}, ByteOrder::big);
  };
  if (box.name == "stco") return {{offset + 8, 4}, read_word(1), 4};
  if (box.name == "co64") return {{offset + 8, 8}, read_word(1), 8};
  if (box.name == "tfhd")
    return {{offset + 8, 8}, read_word(0) & 1U, 8};  // A flag marks the optional base data offset.
  if (box.name == "tfra") {
    const std::uint64_t width = read_word(0) >> 24U == 1 ? 8 : 4;
    const std::uint64_t counter_bytes =
        3 + (read_word(2) & 3U) + (read_word(2) >> 2U & 3U) + (read_word(2) >> 4U & 3U);
    return {{offset + 16 + width, width}, read_word(3), 2 * width + counter_bytes};
  }
  if (box.name == "saio") throw UnsafeEditError("is encrypted");
  return {};
}

void shift_offsets(std::string& bytes, ByteRange range, OffsetShift shift, int remaining_depth = 5) {
  constexpr std::array parents{"trak"sv, "mdia"sv, "minf"sv, "stbl"sv, "traf"sv};
  for (const Box& box : parse_children(bytes, range)) {
    if (remaining_depth > 0 && std::ranges::count(parents, box.name) > 0)
      shift_offsets(bytes, box.body, shift, remaining_depth - 1);
    const OffsetTable table = find_offset_table(bytes, box);
    for (std::uint64_t i = 0; i < table.count; ++i) {
      const ByteRange entry{table.first.offset + i * table.stride, table.first.size};
      check_structure(entry.end() <= box.body.end());
      if (const std::uint64_t offset = read_integer(bytes, entry, ByteOrder::big); offset >= shift.from)
        bytes.replace(entry.offset, entry.size,
                      encode_integer(offset + shift.delta, entry.size, ByteOrder::big));
    }
  }
}

/// An `iloc` box inside any `meta` box gives the file offsets of items, such as pictures.
bool has_item_locations(const OpenFile& file, ByteRange range, int remaining_depth = 5) {
  constexpr std::array containers{"moov"sv, "trak"sv, "udta"sv, "meco"sv, "meta"sv};
  return std::ranges::any_of(
      parse_boxes(range, [&](ByteRange part) { return file.read_available(part); }), [&](const Box& box) {
        if (remaining_depth == 0 || !std::ranges::contains(containers, box.name)) return box.name == "iloc";
        // The `meta` box of QuickTime has no version field.
        const bool has_version = box.name == "meta" && box.body.size >= 4 &&
                                 file.read_available({box.body.offset + 4, 4}) != "hdlr";
        return has_item_locations(file,
                                  has_version ? ByteRange{box.body.offset + 4, box.body.size - 4} : box.body,
                                  remaining_depth - 1);
      });
}

void check_last_box(const OpenFile& file, const Box& last) {
  // A fragment header needs its `mdat`, and preallocated zeros parse as a box with a name of zeros.
  if (last.extent.end() < file.size() || last.name == "moof" || last.name.starts_with('\0'))
    throw UnsafeEditError("is truncated at or after the box at offset {}", last.extent.offset);
}

}  // namespace

Layout parse_mp4_layout(const OpenFile& file) {
  const Boxes boxes =
      parse_boxes({0, file.size()}, [&](ByteRange range) { return file.read_available(range); });
  const auto moov = std::ranges::find(boxes, "moov", &Box::name);
  check_structure(moov != boxes.end());
  ByteRange audio;
  std::vector<ByteRange> audio_ranges;
  for (const Box& box : boxes) {
    if (box.name == "mdat") audio_ranges.push_back(box.body);
    if (box.name == "mdat" && box.body.size > audio.size) audio = box.body;
  }
  TagBlock block = parse_item_list(file.read(moov->body), 0);
  const Fields fields{{TagFormat::mp4, block.field}};
  return {.fields = fields,
          .make_splices =
              [&file, boxes, extent = moov->extent, tag = std::move(block)](const Fields& target) {
                std::string body = tag.render(target.at(TagFormat::mp4));
                const OffsetShift shift{extent.end(), body.size() + 8 - extent.size};
                shift_offsets(body, {0, body.size()}, shift);
                Splices splices{{extent, encode_box("moov", body)}};
                for (const Box& box : boxes) {
                  if (box.name != "moof" && box.name != "mfra") continue;
                  splices.push_back({box.body, file.read(box.body)});
                  shift_offsets(splices.back().inserted, {0, box.body.size}, shift);
                }
                return splices;
              },
          .hash_audio = [&file, audio] { return file.hash_samples(audio); },
          .audio_ranges = audio_ranges,
          .validate =
              [&file, audio, last = boxes.back()] {
                check_structure(audio.size > 0);
                check_last_box(file, last);
                check_no_file_offsets(has_item_locations(file, {0, file.size()}));
              }};
}

}  // namespace genrekit::tags
