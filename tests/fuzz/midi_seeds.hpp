#pragma once

#include "support/smf.hpp"

namespace genrekit::fuzz {

/// Returns two bars of each style in each format and wrapper, and one of each supported event.
inline std::vector<std::string> make_midi_seeds() {
  using namespace test;
  std::vector<std::string> files;
  for (const SongStyle style : {SongStyle::rock, SongStyle::jazz, SongStyle::dance, SongStyle::waltz}) {
    test::Song song = compose_song(style, files.size());
    for (SongPart& part : song.parts)
      std::erase_if(part.notes,
                    [](const SongNote& note) { return note.start >= 8 * test::Song::resolution; });
    files.push_back(encode_smf(song, {.format = static_cast<int>(files.size() % 2)}));
  }
  const std::string events = decode_hex(
      "00 FF 21 01 01  00 FF 51 03 07 A1 20  00 FF 58 04 03 02 18 08  00 F0 05 7E 7F 09 01 F7"
      "00 F0 0A 41 10 42 12 40 11 15 02 18 F7  00 B0 00 7F  00 C0 05  00 B0 40 7F  00 E0 00 50  00 D0 10"
      "00 90 3C 64  60 40 64  60 43 64  60 99 24 64  60 26 64  60 80 3C 00  00 FF 2F 00");
  files.push_back(wrap_in_rmid(encode_smf({events, events}, {.format = 2})));
  files.push_back(wrap_in_macbinary(encode_smf({events}, {.division = 0xE728})));
  return files;
}

}  // namespace genrekit::fuzz
