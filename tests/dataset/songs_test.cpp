#include "dataset/songs.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "storage/directories.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"

namespace genrekit::dataset {
namespace {

using Lines = std::vector<std::string>;

class Songs : public testing::Test {
 protected:
  /// Each song as "path:genres:artist".
  Lines describe_songs(const DataSource& source) {
    Lines lines;
    for (const Song& song : list_songs(source, reporter)) {
      lines.push_back(std::format("{}:{}:{}", song.path.lexically_relative(scratch.path()).string(),
                                  join(song.genres, "|"), song.artist.value_or("?")));
    }
    return lines;
  }

  Lines parse_table(std::string_view text) { return describe_songs({scratch.write("labels.csv", text)}); }

  std::string get_error_message(std::string_view text) {
    try {
      return "accepted: " + join(parse_table(text), " ");
    } catch (const Error& error) {
      return error.what();
    }
  }

  test::TemporaryDirectory scratch;
  test::RecordingReporter reporter;
};

TEST_F(Songs, AllTableDialectsParseEqually) {
  const Lines expected{"a/1.mid:Rock:Ann, Bo", "b/2.mid:Jazz|Rock:"};
  for (const std::string_view text : {
           "path,genre,artist\na/1.mid,Rock,\"Ann, Bo\"\nb/2.mid,Jazz|Rock,\n",
           "path;genre;artist\na/1.mid;Rock;Ann, Bo\nb/2.mid;Jazz|Rock;",
           "path\tgenre\tartist\na/1.mid\tRock\tAnn, Bo\nb/2.mid\tJazz|Rock\t\n",
           "\uFEFF\"Path\", GENRE ,Artist\r\na/1.mid,Rock,\"Ann, Bo\"\r\nb/2.mid,Jazz|Rock,\r\n",
           "path;genre;artist\ra/1.mid;Rock;Ann, Bo\rb/2.mid;Jazz|Rock\r",
           "sep=;\nMy songs, by genre;;\n;;\npath;genre;artist\n\na/1.mid;Rock;Ann, "
           "Bo\n;;\nb/2.mid;Jazz|Rock;\n\n",
           ";artist;notes;genre;path;\n0;Ann, Bo;12\" single;Rock;a\\1.mid;\n1;;\"x\ny\";Jazz | rock "
           ";b\\2.mid;\n",
           "path;genre;artist\na/1.mid;Rock;Ann, "
           "Bo\nb/2.mid;Jazz;\npath;genre;artist\nb/2.mid;ROCK;\na/1.mid;Rock;\n",
       }) {
    EXPECT_EQ(parse_table(text), expected) << text;
  }
  EXPECT_TRUE(reporter.warnings.empty());
}

TEST_F(Songs, MostFrequentSpellingWinsAtEachLevel) {
  EXPECT_EQ(
      parse_table(
          "path,genre\n1,ROCK>punk\n2,rock \n3,Rock > Punk\n4,Rock>Punk\n5,Singer/Songwriter\n6,<script>\n"),
      (Lines{"1:Rock > Punk:?", "2:Rock:?", "3:Rock > Punk:?", "4:Rock > Punk:?", "5:Singer/Songwriter:?",
             "6:<script>:?"}));
}

TEST_F(Songs, UnbalancedQuotesLoseNoRows) {
  EXPECT_EQ(
      parse_table("\"Best\" songs\npath\tgenre\tartist\n1\tpop\t\"Weird Al\" Y\n2\tpop\t\"open\n3\tsoul\tThe "
                  "\"S\"\n"),
      (Lines{"1:pop:\"Weird Al\" Y", "2:pop:\"open", "3:soul:The \"S\""}));
}

TEST_F(Songs, NonUtf8DirectoriesStayDistinct) {
  for (const char* name : {"\xD0\xEE\xEA/1.mid", "\xCF\xEE\xEF/2.mid"}) scratch.write(name, "");
  const auto songs = list_songs({scratch.path()}, reporter);
  EXPECT_NE(songs.at(0).genres, songs.at(1).genres);
}

TEST_F(Songs, ExistingPathIsNotNormalized) {
  scratch.write("AC\\DC caf\xE9.mid", "");
  EXPECT_EQ(parse_table("path,genre\nAC\\DC caf\xE9.mid,rock\n"), Lines{"AC\\DC caf\xE9.mid:rock:?"});
}

TEST_F(Songs, RowsWithNoGenreAreCounted) {
  EXPECT_EQ(parse_table("path,genre\n1,rock\n2,\n3,#N/A\n"), Lines{"1:rock:?"});
  EXPECT_EQ(reporter.warnings, Lines{"left out 2 rows with no genre, first at line 3"});
}

TEST_F(Songs, InvalidInputIsRejectedWithLineNumber) {
  using namespace std::string_view_literals;
  for (const auto& [text, expected_message] : {
           std::pair("a.mid,rock\n"sv, "no row names the columns"),
           {"path,genre\n", "lists no songs"},
           {"path,genre,Genre\na,b,c\n", "line 1: two columns are named 'genre'"},
           {"path,genre\r\n\r\nStop, Look.mid,rock\r\n", "line 3: 3 cells under 2 columns"},
           {"path,genre\n,rock\n", "line 2: the path column is empty, but the genre column is not"},
           {"path,genre\na,Forr\xF3\n", "line 2: the genre"},
           {"\xFF\xFEp\0a\0t\0h\0"sv, "is not UTF-8"},
           {"path,genre,split\na,rock,tset\n", "line 2: the split 'tset'"},
           {"path,genre,split\na,rock,train\na,rock,test\n", "line 3: 'a' is listed before"},
           {"path,genre,fold\na,rock,1\nb,rock,\n", "line 3: some songs have a fold"},
       }) {
    EXPECT_NE(get_error_message(text).find(expected_message), std::string::npos) << get_error_message(text);
  }
}

TEST_F(Songs, MutatedTableParsesOrThrowsError) {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = "path,genre,split,fold\n\"a,b\",Rock > Punk|pop,train,1\nc,jazz,test,2\n";
    for (int change = 0; change < 3; ++change)
      text[random.uniform_index(text.size())] = "\",\n\r|>\xE9 "[random.uniform_index(8)];
    const std::string outcome = get_error_message(text);
    ASSERT_TRUE(outcome.starts_with("accepted: ") || outcome.starts_with(scratch.path().string())) << outcome;
  }
}

TEST_F(Songs, SubdirectoriesAreSubgenresOnlyOnRequest) {
  for (const char* name : {"Rock/Punk/Album/1.MP3", "rock /2.mid", "loose.mp3"}) scratch.write(name, "");
  EXPECT_EQ(describe_songs({scratch.path() / ""}),
            (Lines{"Rock/Punk/Album/1.MP3:Rock:?", "rock /2.mid:Rock:?"}));
  EXPECT_EQ(describe_songs({scratch.path(), true}).front(), "Rock/Punk/Album/1.MP3:Rock > Punk:?");
  EXPECT_EQ(reporter.warnings.front(), "left out 1 file outside the genre directories");
}

TEST_F(Songs, WalkSkipsSystemFilesAndCycles) {
  for (const char* name : {"beside.mp3", "music/b.KAR", "music/a/...Baby.flac", "music/a/.38 Special/x.wav",
                           "music/a/cover.jpg", "music/a/album.cue", "music/.DS_Store", "music/a/._song.mp3",
                           "music/.Trash/old.mp3", "other/linked.ogg"}) {
    scratch.write(name, "");
  }
  const Path music = scratch / "music";
  create_directory_symlink(music, music / "a" / "loop");
  create_directory_symlink(scratch.path(), music / "up");
  create_directory_symlink(scratch / "other", music / "c");
  create_symlink(music / "self", music / "self");
  EXPECT_EQ(storage::list_music_files(music, reporter),
            (std::vector{music / "a/...Baby.flac", music / "a/.38 Special/x.wav", music / "b.KAR",
                         music / "c/linked.ogg"}));
  EXPECT_TRUE(reporter.failures.empty());
  EXPECT_EQ(reporter.warnings, Lines{(music / "self").string() + ": skipped a dangling symbolic link"});
}

}  // namespace
}  // namespace genrekit::dataset
