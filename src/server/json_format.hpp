#pragma once

// Converts library values to and from the JSON of the HTTP API.

#include "report/toolkit/json.hpp"
#include "server/library/library.hpp"

namespace genrekit::server {

struct Correction {
  std::vector<std::string> ids;
  std::vector<std::string> genres;
};

/// Parses {"ids": [...], "genres": [...]}. Throws UsageError.
Correction parse_correction(const std::string& json);

/// Throws NotFoundError unless `text` is 16 hexadecimal digits.
SongId parse_song_id(std::string_view text);

report::Json models_to_json(const ModelPair& models);
report::Json library_to_json(Library& library);
report::Json library_song_to_json(const LibrarySong& song);
report::Json library_songs_to_json(const std::vector<SharedSong>& songs);
report::Json changes_to_json(const SongChanges& changes);
report::Json neighbors_to_json(const std::vector<SongNeighbor>& songs, const SongTable& table);
report::Json library_index_to_json(const LibraryIndex& index);
report::Json tag_report_to_json(const TagReport& report);
report::Json chord_sheet_to_json(const audio::ChordSheet& sheet);
report::Json outline_to_json(const std::variant<audio::Waveform, midi::Score>& outline);

}  // namespace genrekit::server
