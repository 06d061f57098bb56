#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "dataset/aliases.hpp"
#include "dataset/songs.hpp"
#include "dataset/sources/playlists.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"

namespace genrekit::dataset {
namespace {

std::string apply_aliases(std::string_view file, const std::vector<std::string>& genres) {
  try {
    return join(Aliases::parse(file).apply(genres), "|");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Aliases, AllFormatsParseEqually) {
  for (const char* text : {
           "# mine\nDnB | D&B = Drum & Bass\n\nElectronic > Drum & Bass\nOther = -\n",
           "DnB | D&B = Drum & Bass  # old\nElectronic > Drum & Bass\t# parent\nOther = - # none\n",
           "dnb -> d&b\r\nD&B => Electronic>Drum & Bass\r\nother = -",
           "\uFEFFMine;;\n;;\nParent;ALIAS;Genre\nElectronic;DnB;Drum & Bass\n;D&B;Drum & Bass\n;Other;-\n",
           "DnB,Drum & Bass,Electronic\n\"D&B\",Drum & Bass\nOther,-\n",
       }) {
    EXPECT_EQ(apply_aliases(text, {"DNB", "d&b", "drum  & bass", "Other", "Jazz"}),
              "Electronic > Drum & Bass|Jazz")
        << text;
  }
}

TEST(Aliases, ChainsAndParentsApplyAtEveryLevel) {
  EXPECT_EQ(apply_aliases("tag,parent\nPunk,Rock", {"Punk"}), "Rock > Punk");
  EXPECT_EQ(apply_aliases("Rawk = Rock\nRock > Punk\nPunk > Oi", {"Rawk > Glam", "Oi"}),
            "Rock > Glam|Rock > Punk > Oi");
  EXPECT_EQ(apply_aliases("Punk > Hardcore\nGabber = Techno > Hardcore", {"Gabber", "Hardcore"}),
            "Techno > Hardcore|Hardcore");
}

TEST(Aliases, InvalidInputIsRejectedWithLineNumber) {
  for (const auto& [text, expected_message] :
       {std::pair("a = b\nb = a", "line 1: the names and parents of 'a' form a cycle"),
        {"a > b\nb > a", "line 1: the names and parents"},
        {"a = b\nA = c", "line 2: 'A' is 'c' here and 'b' in line 1"},
        {"a = b\nc: d", "line 2: 'c: d' is neither"},
        {"a =", "line 1: there is no genre"},
        {"a = Forr\xF3", "is not UTF-8"}}) {
    EXPECT_TRUE(apply_aliases(text, {}).starts_with(expected_message)) << apply_aliases(text, {});
  }
}

TEST(Aliases, ApplyIsIdempotent) {
  Random random(1);
  const std::vector<std::string> names{"a", "b", "c", "d", "e"};
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (int line = 0; line < 3; ++line)
      text += names[random.uniform_index(5)] + " = " + names[random.uniform_index(5)] + '\n';
    const std::string once = apply_aliases(text, names);
    EXPECT_EQ(apply_aliases(text, split(once, '|')), once) << text;
  }
}

TEST(Playlists, AllPathFormsResolveToOneFile) {
  const test::TemporaryDirectory scratch;
  const Path song = scratch.write("a b/café.mp3", "");
  const Playlist playlist = parse_playlist(
      "\uFEFF#EXTM3U\r\n#EXTINF:1,x\r\na b/café.mp3\r\n\r\na b\\caf\xE9.mp3 \rfile://" +
          scratch.path().string() + "/a%20b/caf%C3%A9.mp3\nhttp://radio.invalid/a.mp3\nfile://nas/a.mp3",
      scratch.path());
  EXPECT_EQ(playlist.files, std::vector(3, song));
  EXPECT_EQ(playlist.remote.size(), 2U);
}

TEST(Playlists, PredictedPlaylistsAreNotLabels) {
  const test::TemporaryDirectory scratch;
  test::RecordingReporter reporter;
  scratch.write("Dub.m3u", scratch.write("all/1.mp3", "").string());
  scratch.write("Ska.M3U8", "all/1.mp3\n");
  scratch.write("Pop.m3u", "#EXTM3U\r\n#GENREKIT:predicted\r\nall/1.mp3\r\n");
  const std::vector<Song> songs = list_songs({scratch.path()}, reporter);
  ASSERT_EQ(songs.size(), 1U);
  EXPECT_EQ(join(songs[0].genres, "|"), "Dub|Ska");
  EXPECT_TRUE(reporter.warnings.at(0).starts_with("left out 1 playlist that genrekit made"));
}

}  // namespace
}  // namespace genrekit::dataset
