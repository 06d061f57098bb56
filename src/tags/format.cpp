#include "tags/format.hpp"

#include <mpegfile.h>
#include <tfilestream.h>

#include "audio/io/mp3_frames.hpp"
#include "audio/io/outer_tags.hpp"
#include "midi/io/reader.hpp"

namespace genrekit::tags {
namespace {

bool has_signature(std::string_view bytes, std::size_t offset, std::string_view text) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(text);
}

FileFormat detect_ogg_codec(std::string_view page) {
  constexpr std::size_t first_packet_offset = 28;  // The packet is short, so it has one lacing value.
  if (has_signature(page, first_packet_offset, "\x01vorbis")) return FileFormat::vorbis;
  if (has_signature(page, first_packet_offset, "OpusHead")) return FileFormat::opus;
  if (has_signature(page, first_packet_offset, "Speex")) return FileFormat::speex;
  return has_signature(page, first_packet_offset, "\177FLAC") ? FileFormat::ogg_flac : FileFormat::other;
}

}  // namespace

std::uint64_t get_id3v2_size(std::string_view bytes) {
  if (bytes.size() < audio::id3v2_header_bytes || !bytes.starts_with("ID3")) return 0;
  std::string header(bytes.substr(0, audio::id3v2_header_bytes));
  if (header[3] != 4) header[5] = 0;  // Only version 2.4 defines the footer flag.
  return audio::parse_id3v2_size(header);
}

std::uint64_t skip_id3v2_tags(const OpenFile& file) {
  std::uint64_t offset = 0;
  while (const std::uint64_t size = get_id3v2_size(file.read_available({offset, audio::id3v2_header_bytes})))
    offset += size;
  return offset;
}

bool has_id3v1(const OpenFile& file) {
  // The "TAG" inside "APETAGEX" can be at the offset of an ID3v1 signature.
  return file.size() >= skip_id3v2_tags(file) + audio::id3v1_bytes &&
         file.read_before(file.size(), audio::id3v1_bytes).starts_with("TAG") &&
         !file.read_before(file.size(), audio::id3v1_bytes + 3).starts_with("APETAGEX");
}

ByteRange find_stream_range(const OpenFile& file) {
  const std::uint64_t start = std::min(skip_id3v2_tags(file), file.size());
  std::uint64_t end = file.size() - (has_id3v1(file) ? audio::id3v1_bytes : 0);
  while (const std::uint64_t size =
             audio::parse_trailer_size(file.read_before(end, audio::ape_footer_bytes))) {
    if (size > end - start) break;
    end -= size;
  }
  return {start, end - start};
}

FileFormat detect_format(const OpenFile& file) {
  const std::uint64_t stream_start = skip_id3v2_tags(file);
  const std::string start = file.read_available({stream_start, 512});
  if (start.starts_with("fLaC")) return FileFormat::flac;
  if (stream_start > 0) {
    for (const char* other : {"MAC ", "wvpk", "TTA1", "MPCK", "MP+", "OggS", "RIFF", "FORM"}) {
      if (start.starts_with(other)) return FileFormat::other;
    }
    return FileFormat::mpeg;
  }
  if (midi::has_midi_signature(start)) return FileFormat::midi;
  if (start.starts_with("OggS")) return detect_ogg_codec(start);
  if (start.starts_with("RIFF")) return has_signature(start, 8, "WAVE") ? FileFormat::wav : FileFormat::other;
  if (start.starts_with("FORM")) return has_signature(start, 8, "AIF") ? FileFormat::aiff : FileFormat::other;
  if (has_signature(start, 4, "ftyp")) return FileFormat::mp4;
  // TagLib does not recognize ADTS, so two consecutive frames are looked for first.
  const std::size_t frame_size = audio::parse_frame_size(start);
  if (frame_size > 0 && audio::parse_frame_size(file.read_available({frame_size, 8})) > 0)
    return FileFormat::mpeg;
  TagLib::FileStream stream(file.path().c_str(), /*openReadOnly=*/true);
  return TagLib::MPEG::File::isSupported(&stream) ? FileFormat::mpeg : FileFormat::other;
}

}  // namespace genrekit::tags
