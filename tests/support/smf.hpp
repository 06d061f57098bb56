#pragma once

// Encodes MIDI files independently of the library, so that tests can also build invalid ones.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace genrekit::test {

/// Decodes hexadecimal text such as "00 90 3C 64".
std::string decode_hex(std::string_view digits);

/// Returns `tag`, the size of `body`, and `body`.
std::string encode_chunk(std::string_view tag, std::string_view body);

struct SmfHeader {
  int format = 1;
  int division = 480;
};

/// Returns a header and one chunk per track. No end-of-track event is added.
std::string encode_smf(const std::vector<std::string>& tracks, SmfHeader header = {});

std::string wrap_in_rmid(std::string_view file);
std::string wrap_in_macbinary(std::string_view file);

/// Times are in ticks, with `Song::resolution` ticks per quarter note.
struct SongNote {
  int start = 0;
  int length = 0;
  int pitch = 60;
  int velocity = 100;
};

struct SongPart {
  int channel = 0;  ///< 9 is drums.
  int program = 0;
  std::vector<SongNote> notes{};
};

struct Song {
  static constexpr int resolution = 24;
  int beats_per_minute = 120;
  int beats_per_bar = 4;
  std::vector<SongPart> parts{};
};

/// Format 0 has one track; format 1 has a tempo track, then one for each part. The division must be a
/// multiple of `Song::resolution`.
std::string encode_smf(const Song& song, SmfHeader header = {});

/// Styles that differ in instruments, drums, rhythm, harmony and tempo. All have drums but the waltz.
enum class SongStyle : std::uint8_t { rock, jazz, dance, reggae, waltz };

/// Returns 16 bars of drums, bass, chords and melody. `seed` selects the key, tempo, chords and melody.
Song compose_song(SongStyle style, std::uint64_t seed);

/// Returns a composed song as a MIDI file.
inline std::string encode_song(SongStyle style, std::uint64_t seed) {
  return encode_smf(compose_song(style, seed));
}

}  // namespace genrekit::test
