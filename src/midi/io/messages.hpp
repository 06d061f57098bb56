#pragma once

// Standard MIDI File constants shared by the reader and the writer.

#include <cstdint>
#include <string_view>

namespace genrekit::midi {

constexpr std::string_view header_tag = "MThd";
constexpr std::string_view track_tag = "MTrk";
constexpr std::string_view end_of_track{"\xFF\x2F\x00", 3};
constexpr std::uint8_t bank_select = 0;
constexpr int bend_center = 8192;

namespace message {
constexpr std::uint8_t note_off = 0x80;
constexpr std::uint8_t note_on = 0x90;
constexpr std::uint8_t control = 0xB0;
constexpr std::uint8_t program = 0xC0;
constexpr std::uint8_t pressure = 0xD0;
constexpr std::uint8_t bend = 0xE0;
constexpr std::uint8_t system_exclusive = 0xF0;
constexpr std::uint8_t time_code = 0xF1;
constexpr std::uint8_t song_position = 0xF2;
constexpr std::uint8_t song_select = 0xF3;
constexpr std::uint8_t escape = 0xF7;
constexpr std::uint8_t meta = 0xFF;
}  // namespace message

namespace meta {
constexpr std::uint8_t marker = 0x06;
constexpr std::uint8_t port = 0x21;
constexpr std::uint8_t end = 0x2F;
constexpr std::uint8_t tempo = 0x51;
constexpr std::uint8_t time_signature = 0x58;
}  // namespace meta

constexpr std::size_t read_big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<std::uint8_t>(byte);
  return number;
}

}  // namespace genrekit::midi
