#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace genrekit {

bool is_utf8(std::string_view bytes);

/// Replaces each invalid UTF-8 byte with U+FFFD.
std::string to_valid_utf8(std::string_view bytes);

/// Escapes control characters and invalid bytes, as in \x0a, so that the text is one line and safe on a
/// terminal.
std::string escape_unprintable(std::string_view bytes);

/// Returns the width of printable text in terminal columns.
std::size_t get_display_width(std::string_view text);

/// Returns NFC text with whitespace trimmed and collapsed, and zero-width spaces removed.
std::string normalize_whitespace(std::string_view bytes);

/// Returns a key that ignores case, whitespace and Unicode normalization form.
std::string normalize_name(std::string_view bytes);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The shortest text that parses back to `value`, with an exponent only below 1e-4 and from 1e16. Models and
/// cache keys store this spelling; `std::format("{}")` would write 100000 as "1e+05".
std::string format_number(double value);
std::string format_number(float value);

/// Returns "1 song" or "2 songs" for the noun "song".
std::string format_count(std::size_t count, std::string_view noun);

}  // namespace genrekit
