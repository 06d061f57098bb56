#pragma once

#include <format>
#include <vector>

#include "dataset/song.hpp"

namespace genrekit::test {

/// Returns identified songs without files: three per artist, and the artists alternate between jazz and rock.
inline std::vector<dataset::Song> make_identified_songs(std::size_t artist_count) {
  std::vector<dataset::Song> songs(3 * artist_count);
  for (std::size_t i = 0; i < songs.size(); ++i) {
    songs[i].path = std::format("{}.mid", i);
    songs[i].genres = {i / 3 % 2 == 0 ? "jazz" : "rock"};
    songs[i].artist = std::format("artist {}", i / 3);
    songs[i].content_hash = songs[i].duplicate_group = i + 1;
  }
  return songs;
}

}  // namespace genrekit::test
