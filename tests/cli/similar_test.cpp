#include "cli/program.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

class Similar : public Program {
 protected:
  void SetUp() override { write_midi_collection("all", 4); }

  StringList find_similar_paths(const StringList& arguments) const {
    StringList paths;
    for (const auto& song : run_for_json(arguments)) paths.push_back(song["path"]);
    return paths;
  }
};

TEST_F(Similar, RanksSameStyleFirstWithinModality) {
  write_audio_collection("all/clips", 3);
  scratch.write("all/silence.wav", encode_wav({std::vector<float>(66150)}));
  const StringList midi = find_similar_paths({"similar", "all/waltz/0.mid", "--in", "all", "--top", "99"});
  ASSERT_EQ(midi.size(), 11);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_TRUE(contains(midi[i], "all/waltz/"));
  EXPECT_EQ(find_similar_paths(
                {"similar", "--in", "all", "all/waltz/0.mid", "--top", "2", "--no-cache", "--threads", "1"}),
            StringList(midi.begin(), midi.begin() + 2));
  for (const char* features : {"auto", "mfcc", "gaussian"}) {
    const StringList audio =
        find_similar_paths({"similar", "all/clips/dance/1.wav", "--in", "all", "--features", features});
    ASSERT_EQ(audio.size(), 8) << features;
    EXPECT_TRUE(contains(audio[0], "dance")) << features;
  }
  EXPECT_EQ(
      find_similar_paths({"similar", "all/jazz/0.mid", "--in", "all", "--features", "rhythm-transitions"})
          .size(),
      7);
  expect_error({"similar", "all/silence.wav", "--in", "all"}, 1, "is silent");
}

TEST_F(Similar, ExcludesLinkedQueryButListsCopy) {
  create_symlink(scratch / "all/rock/0.mid", scratch / "link.mid");
  copy_file(scratch / "all/rock/0.mid", scratch / "all/copy.mid");
  const auto songs = run_for_json({"similar", "link.mid", "--in", "all", "--top", "99"});
  ASSERT_EQ(songs.size(), 12);
  EXPECT_EQ(songs[0]["path"], "all/copy.mid");
  EXPECT_EQ(songs[0]["distance"], 0);
  EXPECT_GT(songs[1]["distance"], 0);
}

TEST_F(Similar, PlaylistEncodesSpecialCharacters) {
  for (const char* name : {"#1 é.mid", "a\n#EXT%.mid", "b\xff.mid", "c\\d.mid"})
    scratch.write(Path("odd") / name, read_contents(scratch / "all/rock/0.mid"));
  run_for_output({"similar", "all/rock/0.mid", "--in", "all/../odd", "--playlist", "all/out.m3u"});
  const std::string directory = canonical(scratch / "odd");
  const std::string playlist = read_contents(scratch / "all/out.m3u");
  EXPECT_TRUE(playlist.starts_with("#EXTM3U\n#GENREKIT:similar\n#GENREKIT:checksum=")) << playlist;
  EXPECT_EQ(playlist.substr(playlist.find("\n/") + 1), directory + "/#1 é.mid\nfile://" + directory +
                                                           "/a%0A%23EXT%25.mid\nfile://" + directory +
                                                           "/b%FF.mid\nfile://" + directory + "/c%5Cd.mid\n");
}

TEST_F(Similar, ReplacesOnlyGeneratedPlaylist) {
  const StringList arguments{"similar", "all/rock/0.mid", "--in", "all", "--playlist", "mine.m3u"};
  run_for_output(arguments);
  run_for_output(arguments);
  scratch.write("mine.m3u", "all/rock/1.mid\n");
  expect_error(arguments, 2, "did not write it");
  EXPECT_EQ(read_contents(scratch / "mine.m3u"), "all/rock/1.mid\n");
}

TEST_F(Similar, ContinuesAfterUnreadableFile) {
  scratch.write("all/bad.mid", "MThd");
  const ProcessResult outcome =
      run_genrekit({"similar", "all/rock/0.mid", "--in", "all", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(parse_json_lines(outcome.out).size(), 10);
  EXPECT_TRUE(contains(outcome.err, "bad.mid"));
}

TEST_F(Similar, RejectsInvalidArguments) {
  scratch.write("one/0.mid", read_contents(scratch / "all/rock/0.mid"));
  expect_error({"similar", "one/0.mid", "--in", "one"}, 1, "no other MIDI");
  expect_error({"similar", "gone.mid", "--in", "all"}, 1, "gone.mid: ");
  expect_error({"similar", "one/0.mid", "--in", "gone"}, 1, "is not a directory");
  expect_error({"similar", "one/0.mid", "--in", "all", "--features", "mfcc"}, 1, "are for audio");
  expect_error({"similar", "one/0.mid", "--in", "all", "--set", "k=1"}, 2, "no setting 'k'");
  expect_error({"similar", "one/0.mid", "--in", "all", "--playlist", "one/0.mid"}, 2, "must end in .m3u");
}

}  // namespace
}  // namespace genrekit::test
