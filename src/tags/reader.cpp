#include "tags/reader.hpp"

#include <aifffile.h>
#include <apetag.h>
#include <fileref.h>
#include <flacfile.h>
#include <id3v1genres.h>
#include <id3v1tag.h>
#include <id3v2framefactory.h>
#include <id3v2tag.h>
#include <mp4file.h>
#include <mpegfile.h>
#include <oggflacfile.h>
#include <opusfile.h>
#include <speexfile.h>
#include <textidentificationframe.h>
#include <tfilestream.h>
#include <tpropertymap.h>
#include <vorbisfile.h>
#include <wavfile.h>
#include <xiphcomment.h>

#include <algorithm>
#include <set>

#include "core/bytes.hpp"
#include "core/genre_names.hpp"
#include "core/text.hpp"
#include "storage/file_cache.hpp"
#include "tags/format.hpp"

namespace genrekit::tags {
namespace {

using Texts = std::vector<std::string>;
using TagList = std::initializer_list<const TagLib::Tag*>;

/// TagLib's conversion returns an empty string if any character is invalid.
std::string to_utf8(const TagLib::String& text) {
  const std::string converted = text.to8Bit(true);
  return converted.empty() && !text.isEmpty() ? "\uFFFD" : converted;
}

/// ID3 may store a genre as an index. TagLib's decoding would drop a genre such as "1980".
std::string decode_id3_genre(const TagLib::String& value) {
  constexpr int no_genre = 255;
  bool is_number = false;
  const int number = value.toInt(&is_number);
  if (!is_number || value.size() > 3) return to_utf8(value);
  const TagLib::String standard_name = TagLib::ID3v1::genre(number);
  return to_utf8(standard_name.isEmpty() && number != no_genre ? value : standard_name);
}

Texts read_genre_values(const TagLib::Tag& tag) {
  Texts values;
  if (const auto* id3 = dynamic_cast<const TagLib::ID3v2::Tag*>(&tag)) {
    for (const TagLib::ID3v2::Frame* frame : id3->frameList("TCON")) {
      const auto* text = dynamic_cast<const TagLib::ID3v2::TextIdentificationFrame*>(frame);
      if (text == nullptr) continue;
      for (const TagLib::String& value : text->fieldList()) values.push_back(decode_id3_genre(value));
    }
  } else if (const auto* xiph = dynamic_cast<const TagLib::Ogg::XiphComment*>(&tag)) {
    for (const TagLib::String& value : xiph->fieldListMap().value("GENRE")) values.push_back(to_utf8(value));
  } else if (const auto* mp4 = dynamic_cast<const TagLib::MP4::Tag*>(&tag)) {
    for (const TagLib::String& value : mp4->item("\251gen").toStringList()) values.push_back(to_utf8(value));
  } else {
    values.push_back(to_utf8(tag.genre()));
  }
  return values;
}

/// Takes each field from the first tag that has it. Null pointers in `parts` are skipped.
Tags merge_tags(const TagLib::File& file, TagList parts) {
  Tags tags;
  for (const TagLib::Tag* part : parts) {
    if (part == nullptr) continue;
    if (tags.genres.empty()) tags.genres = parse_tag_genres(read_genre_values(*part));
    if (tags.artist.empty()) tags.artist = normalize_whitespace(to_utf8(part->artist()));
    if (tags.title.empty()) tags.title = normalize_whitespace(to_utf8(part->title()));
    if (tags.album.empty()) tags.album = normalize_whitespace(to_utf8(part->album()));
  }
  if (const auto* properties = file.audioProperties();
      properties != nullptr && properties->lengthInMilliseconds() > 0)
    tags.duration = Seconds(properties->lengthInMilliseconds() / 1000.0);
  return tags;
}

/// Calls `visit` with the file and its tags in order of precedence, unless TagLib does not support it.
void visit_tags(const Path& path, const std::function<void(const TagLib::File&, TagList)>& visit) {
  const FileFormat format = detect_format(OpenFile(path));
  if (format == FileFormat::midi) return;
  const auto visit_single = [&](const TagLib::File& file) {
    if (file.isValid()) visit(file, {file.tag()});
  };
  TagLib::FileStream stream(path.c_str(), /*openReadOnly=*/true);
  auto* frame_factory = TagLib::ID3v2::FrameFactory::instance();
  switch (format) {
    case FileFormat::mpeg: {
      TagLib::MPEG::File file(&stream, frame_factory);
      return visit(file, {file.ID3v2Tag(), file.APETag(), file.ID3v1Tag()});
    }
    case FileFormat::flac: {
      TagLib::FLAC::File file(&stream, frame_factory);
      return visit(file, {file.xiphComment(), file.ID3v2Tag(), file.ID3v1Tag()});
    }
    case FileFormat::wav: {
      const TagLib::RIFF::WAV::File file(&stream);
      return visit(file, {file.ID3v2Tag(), file.InfoTag()});
    }
    case FileFormat::aiff:
      return visit_single(TagLib::RIFF::AIFF::File(&stream));
    case FileFormat::mp4:
      return visit_single(TagLib::MP4::File(&stream));
    case FileFormat::vorbis:
      return visit_single(TagLib::Vorbis::File(&stream));
    case FileFormat::opus:
      return visit_single(TagLib::Ogg::Opus::File(&stream));
    case FileFormat::speex:
      return visit_single(TagLib::Ogg::Speex::File(&stream));
    case FileFormat::ogg_flac:
      return visit_single(TagLib::Ogg::FLAC::File(&stream));
    default: {
      const TagLib::FileRef detected(&stream);
      if (!detected.isNull()) visit_single(*detected.file());
    }
  }
}

std::set<std::string> normalize_genres(const Texts& genres) {
  std::set<std::string> keys;
  for (const std::string& genre : genres) keys.insert(normalize_name(genre));
  return keys;
}

}  // namespace

Tags read_tags(const Path& path, storage::Cache* cache) {
  const std::string bytes = storage::get_or_compute("tags 1", path, cache, [&] {
    Tags tags;
    visit_tags(path, [&](const TagLib::File& file, TagList parts) { tags = merge_tags(file, parts); });
    Writer entry;
    entry.write(tags.genres);
    for (const std::string* text : {&tags.artist, &tags.title, &tags.album}) entry.write(*text);
    entry.write(tags.duration.value_or(Seconds(0)));
    return entry.bytes();
  });
  Reader entry(bytes);
  Tags tags{entry.read<Texts>(), entry.read<std::string>(), entry.read<std::string>(),
            entry.read<std::string>(), entry.read<Seconds>()};
  if (tags.duration == Seconds(0)) tags.duration.reset();
  return tags;
}

std::set<std::pair<std::string, std::string>> read_properties(const Path& path) {
  std::set<std::pair<std::string, std::string>> properties;
  visit_tags(path, [&](const TagLib::File& file, TagList /*parts*/) {
    if (!file.isValid()) return;
    for (const auto& [key, values] : file.properties()) {
      for (const TagLib::String& value : values) properties.emplace(to_utf8(key), to_utf8(value));
    }
  });
  return properties;
}

Texts parse_tag_genres(const Texts& values) {
  std::string cell = join(values, "|");
  std::ranges::replace(cell, ';', '|');
  return deduplicate_genres(parse_genres(cell));
}

bool are_same_genres(const Texts& first, const Texts& second) {
  return first == second || normalize_genres(first) == normalize_genres(second);
}

}  // namespace genrekit::tags
