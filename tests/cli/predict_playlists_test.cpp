#include <format>
#include <set>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/smf.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

using FileNames = std::set<std::string>;

class PredictedPlaylists : public Program {
 protected:
  [[nodiscard]] FileNames list_playlists() const {
    FileNames names;
    for (const auto& entry : std::filesystem::directory_iterator(scratch / "lists"))
      names.insert(entry.path().filename());
    return names;
  }

  [[nodiscard]] FileNames read_playlist_songs(const std::string& playlist) const {
    FileNames names;
    for (const std::string& line : split(read_contents(scratch / "lists" / playlist), '\n')) {
      if (line.starts_with('/')) names.insert(Path(line).filename());
    }
    return names;
  }

  /// Writes a WAV file whose INFO list contains `genre`.
  void write_tagged_wav(const Path& name, Style style, std::uint64_t seed, std::string genre) const {
    const auto encode_size = [](const std::string& body) {
      const auto size = static_cast<std::uint32_t>(body.size());
      return std::string(reinterpret_cast<const char*>(&size), sizeof size);
    };
    genre.resize(genre.size() / 2 * 2 + 2);
    const std::string info = "INFOIGNR" + encode_size(genre) + genre;
    const std::string body =
        encode_wav(synthesize_music(style, seed, Seconds(6))).substr(8) + "LIST" + encode_size(info) + info;
    scratch.write(name, "RIFF" + encode_size(body) + body);
  }
};

TEST_F(PredictedPlaylists, EveryLabelGetsUniqueSafeFileName) {
  write_midi_collection("songs", 4);
  const std::string long_suffix(300, 'x');
  for (const StringList& labels : {StringList{"../up", "a/b", "a:B"},
                                   {"_label next", "CON", "Rock > Punk"},
                                   {"é" + long_suffix + "1", "é" + long_suffix + "2", "-"}}) {
    std::string table = "path,genre\n";
    auto label = labels.begin();
    for (const char* directory : {"jazz", "rock", "waltz"}) {
      for (int i = 0; i < 4; ++i) table += std::format("songs/{}/{}.mid,{}\n", directory, i, *label);
      ++label;
    }
    scratch.write("labels.csv", table);
    run_for_output({"train", "labels.csv", "-o", "m"});
    run_for_output({"predict", "songs", "-m", "m", "--playlists", "lists"});
    FileNames keys;
    for (const std::string& name : list_playlists()) {
      keys.insert(normalize_name(name));
      EXPECT_EQ(name.find_first_of("\\:*?\"<>|"), std::string::npos) << name;
      EXPECT_TRUE(name[0] != '.' && name[0] != '-' && name != "CON.m3u8" && name != "_label next.m3u8")
          << name;
      EXPECT_EQ(read_playlist_songs(name).size(), 4U) << name;
    }
    EXPECT_EQ(keys.size(), 3U);
  }
}

TEST_F(PredictedPlaylists, ReplacesOrRemovesOnlyGeneratedPlaylists) {
  write_midi_collection("songs", 4);
  run_for_output({"train", "songs", "-o", "m"});
  scratch.write("lists/rock.m3u8", "#EXTM3U\nmine.mp3\n");
  const ProcessResult first = run_genrekit({"predict", "songs", "-m", "m", "--playlists", "lists"});
  EXPECT_TRUE(contains(first.err, "rock.m3u8: left alone"));
  EXPECT_TRUE(contains(read_contents(scratch / "lists/jazz.m3u8"), "\n#GENREKIT:predicted\n"));
  copy(scratch / "lists/jazz.m3u8", scratch / "lists/dinner.m3u8");

  EXPECT_EQ(run_genrekit({"predict", "unmounted", "-m", "m", "--playlists", "lists"}).status, 1);
  EXPECT_EQ(list_playlists(), FileNames({"dinner.m3u8", "jazz.m3u8", "rock.m3u8", "waltz.m3u8"}));
  run_for_output({"predict", "songs/waltz/1.mid", "-m", "m", "--playlists", "lists"});
  EXPECT_EQ(list_playlists(), FileNames({"dinner.m3u8", "rock.m3u8", "waltz.m3u8"}));
  EXPECT_EQ(read_playlist_songs("waltz.m3u8"), FileNames({"1.mid"}));
  EXPECT_EQ(read_contents(scratch / "lists/rock.m3u8"), "#EXTM3U\nmine.mp3\n");
  expect_error({"predict", "songs", "-m", "m", "--playlists", "m"}, 1,
               "cannot be used as the playlist directory");
}

TEST_F(PredictedPlaylists, ActiveLearningListsUnseenSongsWithoutDuplicates) {
  write_midi_collection("songs", 4);
  run_for_output({"train", "songs", "-o", "m"});
  for (int i = 0; i < 9; ++i)
    scratch.write(std::format("songs/copy{}.mid", i), encode_song(SongStyle::jazz, 100));
  scratch.write("songs/other.mid", encode_song(SongStyle::waltz, 101));
  run_for_output({"predict", "songs", "-m", "m", "--playlists", "lists"});
  EXPECT_EQ(read_playlist_songs("_label next.m3u8"), FileNames({"copy0.mid", "other.mid"}));
}

TEST_F(PredictedPlaylists, DetectsWrongTagsIncludingTrainingSongs) {
  for (std::uint64_t i = 0; i < 16; ++i) {
    write_tagged_wav(std::format("music/a{}.wav", i), Style::ambient, i, "Ambient");
    write_tagged_wav(std::format("music/r{}.wav", i), Style::rock, i, "Rock");
  }
  write_tagged_wav("music/learned wrong.wav", Style::rock, 30, "Ambient");
  run_for_output({"train", "music", "--labels", "tags", "-o", "m"});
  write_tagged_wav("music/wrong.wav", Style::ambient, 31, "ROCK");
  write_tagged_wav("music/alias.wav", Style::rock, 32, "Chill");
  write_tagged_wav("music/unknown genre.wav", Style::rock, 33, "Polka");
  write_tagged_wav("music/below.wav", Style::rock, 34, "Rock > Punk");
  write_tagged_wav("music/one of two.wav", Style::rock, 35, "Ambient; Rock");
  write_tagged_wav("music/untagged.wav", Style::swing, 36, "");
  scratch.write("aliases.txt", "Chill = Ambient\n");
  run_for_output({"predict", "music", "-m", "m", "--playlists", "lists", "--aliases", "aliases.txt"});
  EXPECT_EQ(read_playlist_songs("_check tags.m3u8"),
            FileNames({"alias.wav", "learned wrong.wav", "wrong.wav"}));
  EXPECT_EQ(read_playlist_songs("_label next.m3u8"), FileNames({"untagged.wav"}));
}

}  // namespace
}  // namespace genrekit::test
