// Parses each container, splices in a longer genre or none, and parses the result.

#include "core/memory_file.hpp"
#include "fuzz/target.hpp"
#include "support/smf.hpp"
#include "tags/layout.hpp"

namespace genrekit::fuzz {
namespace {

using namespace tags;
using test::decode_hex;

std::string prefix_size(const std::string& body, tags::ByteOrder order) {
  return tags::encode_integer(body.size(), 4, order) + body;
}

std::string encode_box(const std::string& name, const std::string& body) {
  return tags::encode_integer(body.size() + 8, 4, tags::ByteOrder::big) + name + body;
}

std::string encode_ogg_page(const std::vector<std::string>& packets) {
  std::string lengths;
  std::string bodies;
  for (const std::string& packet : packets) {
    lengths += static_cast<char>(packet.size());
    bodies += packet;
  }
  return "OggS" + std::string(22, '\0') + static_cast<char>(packets.size()) + lengths + bodies;
}

}  // namespace

std::vector<std::string> make_seeds() {
  const auto render_rock = [](tags::TagFormat tag_format) {
    return tags::render_field(tag_format, {"Rock"});
  };
  const auto encode_id3 = [](std::string_view version_and_flags, const std::string& frames) {
    return "ID3" + decode_hex(version_and_flags) +
           prefix_size(frames + decode_hex("00 00"), tags::ByteOrder::syncsafe);
  };
  const std::string frame = decode_hex("FF FB 90 00") + std::string(28, 'x');
  const std::string comments = prefix_size("v", tags::ByteOrder::little) + decode_hex("01 00 00 00") +
                               render_rock(tags::TagFormat::vorbis);
  const std::string list = encode_box("ilst", render_rock(tags::TagFormat::mp4));
  const std::string meta =
      decode_hex("00 00 00 00") + encode_box("hdlr", std::string(8, '\0') + "mdir") + list;
  const std::string offsets = decode_hex("00 00 00 00 00 00 00 01 00 00 00 00 00 00 10 00");
  const std::string info =
      "LIST" + prefix_size("INFO" + render_rock(tags::TagFormat::riff_info), tags::ByteOrder::little);
  return {
      encode_id3("02 00 00", render_rock(tags::TagFormat::id3v22)) + frame + "LYRICSBEGIN000011LYRICS200",
      encode_id3("03 00 80", render_rock(tags::TagFormat::id3v23)) + frame + "TAG" + std::string(125, '\x01'),
      encode_id3("04 00 40", decode_hex("00 00 00 06 01 00") + render_rock(tags::TagFormat::id3v24)) + frame +
          "APETAGEX" + decode_hex("D0 07 00 00 20") + std::string(19, '\0'),
      "fLaC" + decode_hex("00 00 00 01 00 84") + prefix_size(comments, tags::ByteOrder::big).substr(1) +
          frame,
      encode_ogg_page({"\x01vorbis"}) + encode_ogg_page({"\x03vorbis" + comments, "setup"}) +
          encode_ogg_page({frame}),
      encode_ogg_page({"OpusHead"}) + encode_ogg_page({"OpusTags" + comments}) + encode_ogg_page({frame}),
      encode_ogg_page({"\177FLAC"}) + encode_ogg_page({"head" + comments}) + encode_ogg_page({frame}),
      encode_box("ftyp", "M4A ") +
          encode_box("moov", encode_box("trak", encode_box("stco", offsets) + encode_box("co64", offsets)) +
                                 encode_box("udta", encode_box("meta", meta))) +
          encode_box("moof", encode_box("tfhd", offsets)) +
          encode_box("mfra", encode_box("tfra", std::string(16, '\0'))) + encode_box("mdat", frame),
      "RIFF" + prefix_size("WAVE" + info + "data" + prefix_size(frame, tags::ByteOrder::little),
                           tags::ByteOrder::little),
      "FORM" + prefix_size("AIFFSSND" + prefix_size(frame, tags::ByteOrder::big) + "ID3 " +
                               prefix_size(encode_id3("03 00 00", render_rock(tags::TagFormat::id3v23)),
                                           tags::ByteOrder::big),
                           tags::ByteOrder::big)};
}

void consume_input(std::string_view bytes) {
  const MemoryFile memory;
  memory.append(bytes);
  const tags::OpenFile file(memory.path());
  const tags::Layout layout = tags::parse_layout(file);
  layout.hash_audio();
  tags::Fields longer;
  tags::Fields none;
  for (const auto& [tag_format, field] : layout.fields) {
    tags::contains_genre(tag_format, field);
    longer[tag_format] = tags::render_field(tag_format, {"Jazz", std::string(300, 'z')});
    none[tag_format].reset();
  }
  for (const tags::Fields& target : {longer, none}) {
    const MemoryFile copy;
    file.read_spliced(layout.make_splices(target), [&](std::string_view block) { copy.append(block); });
    const tags::OpenFile changed(copy.path());
    if (target == longer) tags::parse_layout(changed).hash_audio();
  }
  try {
    layout.validate();
  } catch (const tags::UnsafeEditError&) {
    return;  // The seeds contain no valid audio.
  }
}

}  // namespace genrekit::fuzz
