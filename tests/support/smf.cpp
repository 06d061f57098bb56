#include "support/smf.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "core/random.hpp"

namespace genrekit::test {
namespace {

std::string encode_big_endian(std::size_t number, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(number >> 8 * width);
  return bytes;
}

std::string encode_little_endian(std::size_t number) {
  const std::string bytes = encode_big_endian(number, 4);
  return {bytes.rbegin(), bytes.rend()};
}

/// Messages by time. Simultaneous messages keep their insertion order.
using Timeline = std::multimap<int, std::string>;

std::string encode_track(const Timeline& timeline, int ticks_per_step) {
  std::string bytes;
  int now = 0;
  for (const auto& [time, message] : timeline) {
    int delta = (time - now) * ticks_per_step;
    std::string number(1, static_cast<char>(delta % 128));
    while ((delta /= 128) > 0) number.insert(0, 1, static_cast<char>(128 + delta % 128));
    bytes += number + message;
    now = time;
  }
  return bytes + decode_hex("00 FF 2F 00");
}

void add_part(const SongPart& part, Timeline& timeline) {
  const auto add_event = [&](int time, int status, std::initializer_list<int> data) {
    std::string message = encode_big_endian(status + part.channel, 1);
    for (const int byte : data) message += static_cast<char>(byte);
    timeline.emplace(time, message);
  };
  add_event(0, 0xC0, {part.program});
  for (const SongNote& note : part.notes) add_event(note.start + note.length, 0x80, {note.pitch, 0});
  for (const SongNote& note : part.notes) add_event(note.start, 0x90, {note.pitch, note.velocity});
}

/// Each rhythm is one bar of equal steps, with an x for each onset.
struct Arrangement {
  int beats_per_minute;
  int beats_per_bar;
  std::map<int, std::string_view> drums;  ///< By MIDI note number.
  int bass_program;
  std::string_view bass;
  int chord_program;
  std::string_view chords;
  std::vector<int> voicing;
  int melody_program;
  std::string_view melody;
};

Arrangement get_arrangement(SongStyle style) {
  const std::array<Arrangement, 5> arrangements{{
      {140,
       4,
       {{36, "x...xx.."}, {38, "..x...x."}, {42, "xxxxxxxx"}},
       34,
       "xxxxxxxx",
       30,
       "x.xxx.xx",
       {0, 7, 12},
       29,
       "x.xx.xx."},
      {180,
       4,
       {{51, "x..x.xx..x.x"}, {44, ".x.x"}},
       32,
       "xxxx",
       0,
       "x....x......",
       {4, 10, 14, 21},
       66,
       "x.xx.xx.xx.x"},
      {126,
       4,
       {{36, "xxxx"}, {39, ".x.x"}, {46, ".x.x.x.x"}},
       38,
       ".x.x.x.x",
       90,
       "x",
       {0, 3, 7},
       81,
       "x.xx.xx.x.xx.xxx"},
      {76,
       4,
       {{36, ".x.x"}, {37, ".x.x"}, {69, "xxxxxxxx"}},
       33,
       "x.xx..x.x.x.....",
       27,
       ".x.x.x.x",
       {12, 16, 19},
       17,
       "..xx.x.."},
      {100, 3, {}, 42, "x..", 48, ".xx", {0, 4, 7}, 73, "x.xxx."},
  }};
  return arrangements.at(static_cast<std::size_t>(style));
}

}  // namespace

std::string decode_hex(std::string_view digits) {
  std::istringstream stream{std::string(digits)};
  std::string bytes;
  for (int byte = 0; stream >> std::hex >> byte;) bytes += static_cast<char>(byte);
  return bytes;
}

std::string encode_chunk(std::string_view tag, std::string_view body) {
  return std::string(tag).append(encode_big_endian(body.size(), 4)).append(body);
}

std::string encode_smf(const std::vector<std::string>& tracks, SmfHeader header) {
  std::string bytes =
      encode_chunk("MThd", encode_big_endian(header.format, 2) + encode_big_endian(tracks.size(), 2) +
                               encode_big_endian(header.division, 2));
  for (const std::string& track : tracks) bytes += encode_chunk("MTrk", track);
  return bytes;
}

std::string wrap_in_rmid(std::string_view file) {
  std::string body = "RMIDdata" + encode_little_endian(file.size()).append(file);
  body += std::string(file.size() % 2, '\0') + "LIST" + encode_little_endian(4) + "INFO";
  return "RIFF" + encode_little_endian(body.size()) + body;
}

std::string wrap_in_macbinary(std::string_view file) {
  std::string bytes(128, '\0');
  bytes.replace(1, 5, "\x04song").replace(65, 4, "Midi").replace(83, 4, encode_big_endian(file.size(), 4));
  return bytes.append(file).append(128 - file.size() % 128, '\0');
}

std::string encode_smf(const Song& song, SmfHeader header) {
  std::vector<Timeline> timelines(1);
  timelines[0].emplace(0, decode_hex("FF 51 03") + encode_big_endian(60'000'000 / song.beats_per_minute, 3));
  timelines[0].emplace(
      0, decode_hex("FF 58 04") + encode_big_endian(song.beats_per_bar, 1) + decode_hex("02 18 08"));
  for (const SongPart& part : song.parts)
    add_part(part, header.format == 0 ? timelines[0] : timelines.emplace_back());
  std::vector<std::string> tracks;
  tracks.reserve(timelines.size());
  for (const Timeline& timeline : timelines)
    tracks.push_back(encode_track(timeline, header.division / Song::resolution));
  return encode_smf(tracks, header);
}

Song compose_song(SongStyle style, std::uint64_t seed) {
  constexpr std::array<int, 8> scale{0, 2, 4, 5, 7, 9, 11, 12};
  constexpr std::array<int, 4> roots{0, 5, 7, 0};
  const Arrangement arrangement = get_arrangement(style);
  Random random(seed, static_cast<std::uint64_t>(style));
  const auto draw_index = [&](std::size_t bound) { return static_cast<int>(random.uniform_index(bound)); };
  const int tonic = 31 + draw_index(12);
  const int bar_length = arrangement.beats_per_bar * Song::resolution;
  SongPart bass{0, arrangement.bass_program};
  SongPart chords{1, arrangement.chord_program};
  SongPart melody{2, arrangement.melody_program};
  SongPart drums{9, 0};

  int degree = 0;
  for (int bar = 0; bar < 16; ++bar) {
    const auto add_notes = [&](SongPart& part, std::string_view rhythm, const auto& next_pitch) {
      const int step = bar_length / static_cast<int>(rhythm.size());
      for (int index = 0; index < std::ssize(rhythm); ++index) {
        if (rhythm[index] != 'x') continue;
        part.notes.push_back({bar * bar_length + index * step, step - 1, next_pitch(), 80 + draw_index(30)});
      }
    };
    const int root = tonic + roots.at(draw_index(roots.size()));
    for (const auto& drum : arrangement.drums) add_notes(drums, drum.second, [&] { return drum.first; });
    add_notes(bass, arrangement.bass, [&] { return root + (draw_index(4) == 0 ? 7 : 0); });
    for (const int tone : arrangement.voicing)
      add_notes(chords, arrangement.chords, [&] { return root + 12 + tone; });
    add_notes(melody, arrangement.melody, [&] {
      degree = std::clamp(degree + draw_index(5) - 2, 0, 7);
      return tonic + 36 + scale.at(degree);
    });
  }
  return {arrangement.beats_per_minute + draw_index(13) - 6,
          arrangement.beats_per_bar,
          {bass, chords, melody, drums}};
}

}  // namespace genrekit::test
