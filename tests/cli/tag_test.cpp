#include <csignal>
#include <map>

#include "cli/program.hpp"

namespace genrekit::test {
namespace {

using Files = std::map<Path, std::string>;

/// Provides a model of three genres and an untagged library of its training songs.
class Tag : public Program {
 protected:
  void SetUp() override {
    write_audio_collection("library", 6);
    run_for_output({"train", "library", "-o", "mine.model"});
    original = read_library();
  }

  [[nodiscard]] Files read_library() const {
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch / "library")) {
      if (entry.is_regular_file()) files[entry.path()] = read_contents(entry.path());
    }
    return files;
  }

  /// Runs `tag --write` under a wrapper command, such as one that kills it.
  [[nodiscard]] ProcessResult write_with_wrapper(StringList wrapper) const {
    for (const std::string& word : build_command(write)) wrapper.push_back(word);
    return run_process(wrapper);
  }

  void expect_intact_then_undo(const Files& tagged) {
    const Files actual = read_library();
    for (const auto& [path, bytes] : original)
      EXPECT_TRUE(actual.at(path) == bytes || actual.at(path) == tagged.at(path)) << path;
    run_for_output({"tag", "library", "--undo"});
    EXPECT_TRUE(read_library() == original);
  }

  const StringList write{"tag", "library", "-m", "mine.model", "--write"};
  Files original;
};

TEST_F(Tag, WrittenGenresBecomeLabelsOnlyWhenConfirmed) {
  const auto preview = run_for_json({"tag", "library/rock/0.wav", "-m", "mine.model"}).at(0);
  EXPECT_EQ(preview["outcome"], "would-write");
  EXPECT_EQ(preview["after"][0], "rock");
  EXPECT_TRUE(read_library() == original);
  expect_error({"tag", "library", "--write", "--undo"}, 2, "only one of");

  EXPECT_TRUE(contains(run_for_output(write), "18 files: 18 written"));
  EXPECT_TRUE(contains(run_for_output(write), "18 unchanged"));
  StringList train{"train", "library", "--labels", "tags", "-o", "again.model"};
  expect_error(train, 1, "no files with genre tags of yours");
  run_for_output({"tag", "library", "--confirm"});
  train.insert(train.end(), {"--aliases", scratch.write("aliases.txt", "dance = Techno")});
  EXPECT_TRUE(contains(run_for_output(train), "Techno"));
  train.insert(train.end(), {"--min-songs", "7"});
  expect_error(train, 1, "at least 7 songs");
}

TEST_F(Tag, AcceptsPlaylistAndRefreshesLevels) {
  run_for_output(
      {"train", "library", "-o", "mine.model", "--aliases", scratch.write("aliases.txt", "Loud > rock")});
  scratch.write("one.m3u", "library/rock/0.wav\n");
  EXPECT_TRUE(contains(run_genrekit({"tag", "one.m3u", "--undo"}).err, "the journal is empty"));
  for (const auto& [levels, genre] : {std::pair{"last", "rock"}, {"all", "Loud > rock"}, {"first", "Loud"}}) {
    const auto results =
        run_for_json({"tag", "one.m3u", "-m", "mine.model", "--write", "--refresh", "--levels", levels});
    EXPECT_EQ(results.at(0)["after"][0], genre);
  }
  EXPECT_EQ(run_for_json({"tag", "one.m3u", "--confirm"}).at(0)["outcome"], "confirmed");
}

TEST_F(Tag, TruncatedFileIsLeftAlone) {
  run_ffmpeg({"-i", scratch / "library/rock/0.wav", scratch / "whole.flac"});
  const std::string whole = read_contents(scratch / "whole.flac");
  scratch.write("part.flac", whole.substr(0, whole.size() * 9 / 10));
  const auto results = run_for_json({"tag", "whole.flac", "part.flac", "-m", "mine.model", "--write"});
  EXPECT_EQ(results.at(0)["outcome"], "written");
  EXPECT_EQ(results.at(1)["outcome"], "left-alone");
  EXPECT_TRUE(contains(results.at(1)["reason"].get<std::string>(), "is truncated"));

  std::string piped = read_contents(scratch / "library/rock/0.wav");
  for (const std::size_t size : {std::size_t{4}, piped.find("data") + 4}) piped.replace(size, 4, 4, '\xFF');
  EXPECT_FALSE(run_for_json({"predict", scratch.write("piped.wav", piped)}).at(0).contains("notes"));
}

TEST_F(Tag, KillOrFullDiskLeavesFilesIntactAndUndoable) {
  run_for_output(write);
  const Files tagged = read_library();
  expect_intact_then_undo(tagged);

  // The limit, in 512-byte blocks, is enough for the journal but only for half of each song's copy.
  EXPECT_EQ(write_with_wrapper({"sh", "-c", "ulimit -c 0; ulimit -f 300; exec \"$@\"", "sh"}).status,
            128 + SIGXFSZ);
  expect_intact_then_undo(tagged);
  const ProcessResult full =
      write_with_wrapper({"sh", "-c", "trap '' XFSZ; ulimit -f 300; exec \"$@\"", "sh"});
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(contains(full.err, "cannot be written: File too large"));
  expect_intact_then_undo(tagged);

  // Kills the program once one song has been replaced, while others are in progress.
  for (const char* song : {"library/ambient/0.wav", "library/ambient/4.wav", "library/rock/0.wav"}) {
    const std::string mark = scratch.write("mark", song);
    const ProcessResult outcome = write_with_wrapper(
        {"sh", "-c",
         R"(song=$1 mark=$2; shift 2; "$@" & until [ "$song" -nt "$mark" ] || ! kill -0 $!; do :; done; kill -9 $!; wait)",
         "sh", scratch / song, mark});
    EXPECT_FALSE(read_library() == original) << outcome.err;
    scratch.write("library/rock/.genrekit-tag-0123456789abcdef.part", "as on a disk without unnamed files");
    expect_intact_then_undo(tagged);
  }
}

TEST_F(Program, ArtistDirectoriesAndLooseFilesUseGenreTags) {
  write_audio_collection("plain", 2);
  create_directory(scratch / "loose");
  for (const std::string genre : {"dance", "rock"}) {
    create_directories(scratch / "library" / ("The " + genre + "rs"));
    for (const std::string song : {"0.wav", "1.wav"}) {
      const Path tagged = scratch / "library" / ("The " + genre + "rs") / song;
      run_ffmpeg({"-i", scratch / "plain" / genre / song, "-metadata", "genre=" + genre, "-metadata",
                  "artist=The " + genre + "rs", tagged});
      copy_file(tagged, scratch / "loose" / (genre + song));
    }
  }
  const auto get_first_genre = [&](const StringList& options) {
    StringList words{"train", "library", "--min-songs", "2", "-o", "mine.model"};
    words.insert(words.end(), options.begin(), options.end());
    return run_for_json(words).at(0)["genres"][0]["label"];
  };
  EXPECT_EQ(get_first_genre({}), "dance");
  EXPECT_EQ(get_first_genre({"--labels", "folders"}), "The dancers");
  const auto scored =
      run_for_json({"evaluate", "library", "--labels", "tags", "--min-songs", "2", "--ignore-artists"});
  EXPECT_TRUE(contains(scored.at(0).dump(), R"("library","--labels","tags","--min-songs","2")"));
  expect_error({"train", "loose", "-o", "mine.model"}, 1, "at least 5 songs");
  EXPECT_TRUE(contains(run_for_output({"train", "loose", "--min-songs", "2", "-o", "mine.model"}), "dance"));
  EXPECT_EQ(run_for_json({"explain", "loose", "-m", "mine.model"}).at(0)["genres"].size(), 2);
  EXPECT_EQ(run_for_json({"cluster", "library"}).at(0)["genres"][0], "dance");

  std::pair<Path, Path> names{"The dancers", "The rockrs"};
  const auto rename_directories = [&](const Path& one, const Path& other) {
    rename(scratch / "library" / std::exchange(names.first, one), scratch / "library" / one);
    rename(scratch / "library" / std::exchange(names.second, other), scratch / "library" / other);
  };
  for (const auto& [one, other] : {std::pair{"A-M", "R"}, {"1999", "2020"}, {"Downloads", "FLAC"}}) {
    rename_directories(one, other);
    EXPECT_EQ(get_first_genre({}), "dance") << one;
  }
  rename_directories("a", "b");
  EXPECT_EQ(get_first_genre({}), "a");
  EXPECT_TRUE(contains(run_genrekit({"train", "library", "-o", "mine.model"}).err, "--labels tags"));
  rename_directories("d", "r");
  for (const char* name : {"x.wav", "y.wav"})
    copy_file(scratch / "plain/ambient/0.wav", scratch / "library" / name);
  EXPECT_FALSE(
      contains(run_genrekit({"train", "library", "--min-songs", "2", "-o", "mine.model"}).err, "outside"));
}

TEST_F(Program, ModelIsIndependentOfRowOrderAndLabelSource) {
  write_midi_collection("songs", 4);
  std::string forward;
  std::string backward;
  for (const std::string genre : {"jazz", "rock", "waltz"}) {
    std::string playlist;
    for (const char* name : {"/0.mid", "/1.mid", "/2.mid", "/3.mid"}) {
      const std::string path = "songs/" + genre + name;
      const std::string row = (path + ',').append(genre) + '\n';
      forward += row;
      backward.insert(0, row);
      playlist += path + '\n';
    }
    scratch.write(genre + ".m3u", playlist);
  }
  scratch.write("forward.csv", "path,genre\n" + forward);
  scratch.write("backward.csv", "path,genre\n" + backward);
  run_for_output({"train", "forward.csv", "-o", "1.model"});
  run_for_output({"train", "backward.csv", "-o", "2.model"});
  run_for_output({"train", "waltz.m3u", "jazz.m3u", "rock.m3u", "-o", "3.model"});
  EXPECT_TRUE(read_contents(scratch / "1.model") == read_contents(scratch / "2.model"));
  EXPECT_TRUE(read_contents(scratch / "1.model") == read_contents(scratch / "3.model"));
}

}  // namespace
}  // namespace genrekit::test
