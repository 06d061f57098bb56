#include "tags/fields.hpp"

#include <id3v1genres.h>
#include <tbytevector.h>
#include <tstring.h>

#include "core/text.hpp"
#include "tags/open_file.hpp"

namespace genrekit::tags {
namespace {

using namespace std::string_literals;
using Genres = std::vector<std::string>;

/// Joins genres for tags that store a single value.
std::string join_genres(const Genres& genres) { return join(genres, "; "); }

std::string encode_id3v1_genre(const Genres& genres) {
  const std::string key = normalize_name(join_genres(genres));
  for (int index = 0; !TagLib::ID3v1::genre(index).isEmpty(); ++index) {
    if (normalize_name(TagLib::ID3v1::genre(index).to8Bit()) == key) return {static_cast<char>(index)};
  }
  return "";
}

/// ID3 before version 2.4 does not support UTF-8. The first byte specifies the encoding.
std::string encode_legacy_id3_text(const Genres& genres) {
  const TagLib::String text(join_genres(genres), TagLib::String::UTF8);
  const TagLib::String::Type encoding = text.isLatin1() ? TagLib::String::Latin1 : TagLib::String::UTF16;
  const TagLib::ByteVector bytes = text.data(encoding);
  return static_cast<char>(encoding) + std::string(bytes.data(), bytes.size());
}

std::string encode_genre_frame(const std::string& text, ByteOrder order) {
  return "TCON" + encode_integer(text.size(), 4, order) + "\0\0"s + text;
}

}  // namespace

std::string render_field(TagFormat tag_format, const Genres& genres) {
  if (genres.empty()) return "";
  switch (tag_format) {
    case TagFormat::id3v1:
      return encode_id3v1_genre(genres);
    case TagFormat::id3v22: {
      const std::string text = encode_legacy_id3_text(genres);
      return "TCO" + encode_integer(text.size(), 3, ByteOrder::big) + text;
    }
    case TagFormat::id3v23:
      return encode_genre_frame(encode_legacy_id3_text(genres), ByteOrder::big);
    case TagFormat::id3v24:
      return encode_genre_frame(static_cast<char>(TagLib::String::UTF8) + join(genres, "\0"s),
                                ByteOrder::syncsafe);
    case TagFormat::riff_info: {
      const std::string text = join_genres(genres) + '\0';
      return "IGNR" + encode_integer(text.size(), 4, ByteOrder::little) + text +
             std::string(text.size() % 2, '\0');
    }
    case TagFormat::vorbis: {
      std::string comments;
      for (const std::string& genre : genres) {
        const std::string comment = "GENRE=" + genre;
        comments += encode_integer(comment.size(), 4, ByteOrder::little) + comment;
      }
      return comments;
    }
    case TagFormat::mp4: {
      const std::string utf8_value = "data\0\0\0\1\0\0\0\0"s + join_genres(genres);
      const std::string item =
          "\251gen" + encode_integer(utf8_value.size() + 4, 4, ByteOrder::big) + utf8_value;
      return encode_integer(item.size() + 4, 4, ByteOrder::big) + item;
    }
  }
  return "";
}

bool contains_genre(TagFormat tag_format, const Field& field) {
  // The header size is the offset of the text in a field with a one-letter genre.
  const std::size_t header_size = render_field(tag_format, {"x"}).rfind('x');
  return field && header_size < field->size() && is_genre_text(std::string_view(*field).substr(header_size));
}

bool is_genre_text(std::string_view bytes) {
  std::string text(bytes);
  const std::string padding_and_byte_order_marks = "\0 \t\r\n\xFE\xFF"s;
  std::erase_if(text, [&](char byte) { return padding_and_byte_order_marks.contains(byte); });
  return !text.empty() && text != "255" && text != "(255)";
}

}  // namespace genrekit::tags
