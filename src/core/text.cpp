#include "core/text.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <format>
#include <memory>

namespace genrekit {
namespace {

constexpr int invalid_byte = -1;

const utf8proc_uint8_t* to_unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Calls `visit` with the code point, or `invalid_byte`, and the bytes of each character.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(to_unsigned_bytes(text), std::ssize(text), &code_point);
    const std::size_t consumed = length > 0 ? length : 1;
    visit(length > 0 ? code_point : invalid_byte, text.substr(0, consumed));
    text.remove_prefix(consumed);
  }
}

std::string normalize_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(to_unsigned_bytes(text), std::ssize(text), &result,
                                   static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  if (length < 0) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

template <std::floating_point T>
std::string format_shortest(T value) {
  const bool is_fixed = value == 0 || (std::abs(value) >= T(1e-4) && std::abs(value) < T(1e16));
  std::array<char, 32> buffer{};
  const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, notation).ptr};
}

}  // namespace

std::string format_number(double value) { return format_shortest(value); }
std::string format_number(float value) { return format_shortest(value); }

bool is_utf8(std::string_view bytes) { return to_valid_utf8(bytes) == bytes; }

std::string to_valid_utf8(std::string_view bytes) {
  std::string text;
  for_each_character(bytes, [&](int code_point, std::string_view encoded) {
    text += code_point == invalid_byte ? "\uFFFD" : encoded;
  });
  return text;
}

std::string escape_unprintable(std::string_view bytes) {
  std::string text;
  for_each_character(bytes, [&](int code_point, std::string_view encoded) {
    if (code_point != invalid_byte && utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC) {
      text += encoded;
      return;
    }
    for (const char byte : encoded) text += std::format("\\x{:02x}", static_cast<unsigned char>(byte));
  });
  return text;
}

std::size_t get_display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text,
                     [&](int code_point, std::string_view) { width += utf8proc_charwidth(code_point); });
  return width;
}

std::string normalize_whitespace(std::string_view bytes) {
  constexpr int zero_width_space = 0x200B;
  constexpr int byte_order_mark = 0xFEFF;
  std::string text;
  bool has_pending_space = false;
  for_each_character(to_valid_utf8(bytes), [&](int code_point, std::string_view encoded) {
    const auto category = utf8proc_category(code_point);
    if (category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_CC) {
      has_pending_space = !text.empty();
    } else if (code_point != zero_width_space && code_point != byte_order_mark) {
      if (has_pending_space) text += ' ';
      has_pending_space = false;
      text += encoded;
    }
  });
  return normalize_unicode(text, UTF8PROC_STABLE);
}

std::string normalize_name(std::string_view bytes) {
  return normalize_unicode(normalize_whitespace(bytes),
                           UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char character : text) {
    if (character == separator) {
      parts.emplace_back();
    } else {
      parts.back() += character;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string format_count(std::size_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace genrekit
