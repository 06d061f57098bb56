#pragma once

// Encodes genres for each tag format.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace genrekit::tags {

/// The journal stores these values.
enum class TagFormat : std::uint8_t { id3v1, id3v22, id3v23, id3v24, riff_info, vorbis, mp4 };

/// The genre frames of one tag, including their headers. `std::nullopt` means that the tag does not exist;
/// writing it removes a tag that is otherwise empty.
using Field = std::optional<std::string>;

/// One field for each tag of a file that stores the genre.
using Fields = std::map<TagFormat, Field>;

/// Returns an empty string if `genres` is empty, or is missing from the ID3v1 genre list.
std::string render_field(TagFormat tag_format, const std::vector<std::string>& genres);

/// Returns whether the field contains genre text, even if TagLib cannot decode it.
bool contains_genre(TagFormat tag_format, const Field& field);

/// Returns false for text in any encoding that is blank or is the ID3 index for no genre.
bool is_genre_text(std::string_view bytes);

}  // namespace genrekit::tags
