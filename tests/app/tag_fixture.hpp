#pragma once

#include <gtest/gtest.h>

#include <array>

#include "app/tag.hpp"
#include "dataset/sources/tagged_files.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"
#include "tags/journal.hpp"

namespace genrekit::app {

using namespace std::literals;
using tags::ByteOrder;
using tags::encode_integer;
using test::read_contents;
using Genres = std::vector<std::string>;

/// Contains 0.1 s of noise in each format, tagged "Jazz" and then "Rock" by journal format 1.
inline const Path stored_directory = Path(GENREKIT_SOURCE_DIR) / "tests" / "app" / "stored";
inline constexpr std::array stored_extensions{"mp3", "flac", "m4a", "ogg", "opus", "wav", "aiff"};

/// A title and no genre.
inline const std::string id3v1_tag = "TAGTitle" + std::string(119, '\0') + '\xFF';

inline std::string encode_frame(const std::string& name, const std::string& body) {
  return name + tags::encode_integer(body.size(), name.size(), ByteOrder::big) +
         (name.size() == 4 ? "\0\0"s : "") + body;
}

inline std::string encode_id3(char version, const std::string& frames, char flags = 0) {
  return "ID3"s + version + '\0' + flags + tags::encode_integer(frames.size(), 4, ByteOrder::syncsafe) +
         frames;
}

class Tagging : public testing::Test {
 protected:
  Tagging() { setenv("XDG_DATA_HOME", (scratch / ".data").c_str(), 1); }

  TagResult write_genres(const Path& path, const Genres& genres, ChosenBy by = ChosenBy::model,
                         ReplacePolicy replace = ReplacePolicy::all) {
    return set_genres({{path, genres, by}}, TagMode::write, replace, job).at(0);
  }
  TagOutcome undo_write(const Path& path) { return undo_tags({path}, job).at(0).outcome; }
  bool is_predicted(const Path& path) {
    return dataset::read_tagged_files({path}, {}, job).at(0).written_by_model;
  }

  Path write_mp3(const Path& name, const std::string& tag = "") {
    const std::string bytes = read_contents(stored_directory / "song.mp3");
    return scratch.write(name, tag + bytes.substr(tags::get_id3v2_size(bytes)));
  }

  Path copy_stored_song(const std::string& extension) {
    return scratch.write("song." + extension, read_contents(stored_directory / ("song." + extension)));
  }

  /// Replaces the file with an edited copy, as another tagger would.
  void replace_text(const Path& path, const std::string& from, const std::string& to) {
    std::string bytes = read_contents(path);
    write_file(path, bytes.replace(bytes.find(from), from.size(), to));
  }

  void expect_round_trip(const Path& path, const Genres& genres) {
    const std::string original = read_contents(path);
    const TagResult result = write_genres(path, genres);
    ASSERT_EQ(result.outcome, TagOutcome::written) << path << result.reason;
    EXPECT_EQ(tags::read_tags(path).genres, genres) << path;
    EXPECT_EQ(undo_write(path), TagOutcome::restored) << path;
    EXPECT_TRUE(read_contents(path) == original) << path;
  }

  test::TemporaryDirectory scratch;
  test::RecordingReporter recorder;
  Context job{recorder};
};

}  // namespace genrekit::app
