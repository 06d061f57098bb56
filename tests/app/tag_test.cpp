#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>

#include "app/tag_fixture.hpp"
#include "core/random.hpp"
#include "storage/cache.hpp"

namespace genrekit::app {
namespace {

using enum TagOutcome;

void shift_mtime(const Path& file, std::chrono::minutes offset) {
  last_write_time(file, last_write_time(file) + offset);
}

TEST_F(Tagging, RoundTripRestoresBytesInEveryFormat) {
  for (const char* extension : stored_extensions) {
    const Path path =
        scratch.write(extension + ".wma"s, read_contents(stored_directory / ("song."s + extension)));
    expect_round_trip(path, {"Rock > Punk", "Forró", "演歌"});
    expect_round_trip(path, {"1980"});
    expect_round_trip(path, {std::string(70'000, 'x')});  // Exceeds the size of an Ogg page.
  }
}

TEST_F(Tagging, OtherFramesAndId3VersionArePreserved) {
  const std::string other_frames = encode_frame("TYER", "\0002001"s) + encode_frame("TDAT", "\0000203"s) +
                                   encode_frame("RVAD", "\3\x10zzzzzzzz") +
                                   encode_frame("GEOB", "\0a\0\0Serato Markers2\0\1\1"s) +
                                   encode_frame("PRIV", "TRAKTOR4\0\xFF\xFE"s) + encode_frame("APIC", "\7") +
                                   encode_frame("XYZ1", "?") + "\0\0 junk"s;
  const Path path = write_mp3("a.mp3", encode_id3(3, encode_frame("TCON", "\0(17)"s) + other_frames));
  EXPECT_EQ(write_genres(path, {"Dub"}).before, Genres{"Rock"});
  EXPECT_TRUE(
      read_contents(path) ==
      read_contents(write_mp3("expected.mp3", encode_id3(3, encode_frame("TCON", "\0Dub"s) + other_frames))));

  const Path old = write_mp3("old.mp3", encode_id3(2, encode_frame("TT2", "\0Title"s)));
  write_genres(old, {"Dub"});
  EXPECT_TRUE(read_contents(old).starts_with(
      encode_id3(2, encode_frame("TCO", "\0Dub"s) + encode_frame("TT2", "\0Title"s))));

  const std::string unsynchronized = "PRIV\0\0\0\4\0\0a\0\xFF\0\xE0"s + encode_frame("TCON", "\0Jazz"s);
  expect_round_trip(write_mp3("stuffed.mp3", encode_id3(3, unsynchronized, '\x80')), {"演歌"});
}

TEST_F(Tagging, Id3v1OnlyFileGetsNoId3v2Tag) {
  const Path path = scratch.write("a.mp3", read_contents(write_mp3("a.mp3")) + id3v1_tag);
  const std::string original = read_contents(path);
  EXPECT_EQ(write_genres(path, {"My Own"}).outcome, left_alone);
  EXPECT_EQ(write_genres(path, {"Jazz"}).outcome, written);
  EXPECT_TRUE(read_contents(path) == original.substr(0, original.size() - 1) + '\x08');
}

TEST_F(Tagging, UnreadableGenreIsNotTreatedAsEmpty) {
  EXPECT_EQ(
      write_genres(write_mp3("a.mp3", encode_id3(3, encode_frame("TCON", "\0(mine)"s))), {"Dub"}).outcome,
      left_alone);
  EXPECT_EQ(
      write_genres(write_mp3("b.mp3", encode_id3(3, "\1bad"s + encode_frame("TCON", "\0Jazz"s))), {"Dub"})
          .outcome,
      left_alone);
}

TEST_F(Tagging, SymlinksPermissionsOwnerAndAttributesArePreserved) {
  const Path path = write_mp3("a.mp3");
  chmod(path.c_str(), 0640);
  const uid_t owner = chown(path.c_str(), 1234, 1234) == 0 ? 1234 : getuid();
  const bool has_attribute = setxattr(path.c_str(), "user.rating", "5", 1, 0) == 0;
  create_symlink(path, scratch / "link.mp3");
  EXPECT_EQ(write_genres(scratch / "link.mp3", {"Dub"}).outcome, written);
  EXPECT_TRUE(is_symlink(scratch / "link.mp3"));
  struct stat metadata{};
  stat(path.c_str(), &metadata);
  EXPECT_EQ(metadata.st_mode & ALLPERMS, 0640U);
  EXPECT_EQ(metadata.st_uid, owner);
  EXPECT_EQ(getxattr(path.c_str(), "user.rating", nullptr, 0) == 1, has_attribute);

  create_hard_link(path, scratch / "hard.mp3");
  EXPECT_TRUE(write_genres(path, {"Ska"}).reason.starts_with("has 2 hard links"));
}

TEST_F(Tagging, ConcurrentModificationIsNotOverwritten) {
  const Path path = write_mp3("a.mp3");
  const std::string expected = read_contents(path) + "theirs";
  const tags::GenreFile file(path);
  const auto replace_file = [&](const tags::FileIdentity&) { write_file(path, expected); };
  EXPECT_THAT(
      [&] { file.rewrite(file.make_fields({"Dub"}), {"Dub"}, tags::EditKind::change, replace_file); },
      testing::ThrowsMessage<tags::UnsafeEditError>(testing::HasSubstr("modified by another program")));
  EXPECT_TRUE(read_contents(path) == expected);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST_F(Tagging, UndoRestoresLastUserGenreAndSkipsEditedGenre) {
  const Path path = write_mp3("a.mp3", encode_id3(3, encode_frame("TCON", "\0Jazz"s)));
  EXPECT_EQ(write_genres(path, {"Dub"}, ChosenBy::model, ReplacePolicy::predicted).outcome, unchanged);
  write_genres(path, {"Bop"}, ChosenBy::user);
  EXPECT_FALSE(is_predicted(path));
  write_genres(path, {"Dub"});
  EXPECT_EQ(write_genres(path, {"Ska"}, ChosenBy::model, ReplacePolicy::predicted).outcome, written);
  for (const char* genre : {"Bop", "Jazz", "Jazz"}) {
    undo_write(path);
    EXPECT_EQ(dataset::read_tagged_files({path}, {}, job).at(0).genres, Genres{genre});
  }
  write_genres(path, {"Dub"});
  replace_text(path, "Dub", "Pop");
  EXPECT_EQ(undo_write(path), left_alone);
  EXPECT_EQ(dataset::read_tagged_files({path}, {}, job).at(0).genres, Genres{"Pop"});
}

TEST_F(Tagging, SwappedCopiesAreDistinguished) {
  const Path first = write_mp3("a.mp3", encode_id3(3, encode_frame("TCON", "\0Jazz"s)));
  const Path second = write_mp3("b.mp3", encode_id3(3, encode_frame("TCON", "\0Soul"s)));
  write_genres(first, {"Dub"});
  write_genres(second, {"Dub"});
  rename(first, scratch / "c");
  rename(second, first);
  rename(scratch / "c", second);
  undo_write(scratch.path());
  EXPECT_EQ(tags::read_tags(first).genres, Genres{"Soul"});
  EXPECT_EQ(tags::read_tags(second).genres, Genres{"Jazz"});
}

TEST_F(Tagging, UserGenreOfDuplicateSurvivesLibraryCopy) {
  const Path user_copy = write_mp3("old/theirs.mp3", encode_id3(3, encode_frame("TCON", "\0Dub"s)));
  // Within one clock tick, the file could have the same mtime as the tagged copy.
  shift_mtime(user_copy, -1min);
  set_genres({{user_copy, {"Dub"}}, {write_mp3("old/blank.mp3"), {"Dub"}}}, TagMode::write,
             ReplacePolicy::nothing, job);
  copy(scratch / "old", scratch / "new");
  for (const Path& file : {scratch / "new/theirs.mp3", scratch / "new/blank.mp3"}) shift_mtime(file, 1min);
  EXPECT_FALSE(is_predicted(scratch / "new/theirs.mp3"));
  EXPECT_EQ(undo_write(scratch / "new/theirs.mp3"), unchanged);
  EXPECT_EQ(undo_write(scratch / "new/blank.mp3"), restored);
}

TEST_F(Tagging, GenreInSecondId3v2TagPreventsWrite) {
  const std::string title = encode_id3(3, encode_frame("TIT2", "\0Title"s));
  EXPECT_EQ(write_genres(write_mp3("a.mp3", title + encode_id3(3, encode_frame("TCON", "\0Jazz"s))), {"Dub"})
                .outcome,
            left_alone);
  EXPECT_EQ(write_genres(write_mp3("b.mp3", title + title), {"Dub"}).outcome, written);
}

TEST_F(Tagging, UndoSkipsUntaggedCopy) {
  expect_round_trip(write_mp3("a.mp3"), {"Dub"});
  EXPECT_EQ(undo_write(write_mp3("b.mp3", encode_id3(3, encode_frame("TIT2", "\0Title"s)))), unchanged);
}

TEST_F(Tagging, PredictedGenreIsNoLabelUntilConfirmed) {
  storage::Cache cache(scratch / ".cache", recorder);
  job.cache = &cache;
  const Path path = write_mp3("a.mp3", encode_id3(3, encode_frame("TIT2", "\0Title"s)));
  EXPECT_FALSE(is_predicted(path));
  write_genres(path, {"Dub"});
  const Path copy = scratch.write("copy.mp3", read_contents(path));
  replace_text(copy, "Title", "Other");
  for (const dataset::TaggedFile& file : dataset::read_tagged_files({path, copy}, {}, job))
    EXPECT_TRUE(file.written_by_model && file.genres.empty());
  EXPECT_EQ(confirm_tags({path}, job).at(0).outcome, confirmed);
  EXPECT_EQ(dataset::read_tagged_files({path}, {}, job).at(0).genres, Genres{"Dub"});
  EXPECT_EQ(undo_write(path), unchanged);
}

TEST_F(Tagging, JournalFormat1CanBeUndone) {
  scratch.write(".data/genrekit/journal.sqlite", read_contents(stored_directory / "journal-1.sqlite"));
  for (const char* extension : stored_extensions) {
    const Path path =
        scratch.write("moved."s + extension, read_contents(stored_directory / ("song."s + extension)));
    last_write_time(path,
                    last_write_time(path) + std::chrono::years(20));  // Independent of the system clock.
    EXPECT_TRUE(is_predicted(path)) << extension;
    EXPECT_EQ(undo_write(path), restored) << extension;
    EXPECT_EQ(tags::read_tags(path).genres, Genres{"Jazz"}) << extension;
  }
}

TEST_F(Tagging, CorruptJournalThrowsAndIsPreserved) {
  std::string altered = read_contents(stored_directory / "journal-1.sqlite");
  for (std::size_t offset = 0; (offset = altered.find("Jazz", offset)) != altered.npos;)
    altered[offset] = 'F';
  for (const std::string& bytes : {altered, "not a database"s}) {
    const Path journal = scratch.write(".data/genrekit/journal.sqlite", bytes);
    EXPECT_THAT([&] { write_genres(write_mp3("a.mp3"), {"Dub"}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("the journal of written tags is corrupt")));
    // The first 100 bytes are SQLite's header, which records the journal mode.
    const std::size_t start = bytes == altered ? 100 : 0;
    EXPECT_TRUE(read_contents(journal).substr(start) == bytes.substr(start));
  }
}

TEST_F(Tagging, CorruptFileIsTaggedReversiblyOrUnchanged) {
  Random random(5);
  for (const char* extension : {"mp3", "flac", "m4a", "ogg", "wav", "aiff"}) {
    for (int trial = 0; trial < 12; ++trial) {
      std::string bytes = read_contents(stored_directory / ("song."s + extension));
      for (int change = 0; change < 2; ++change)
        bytes[random.uniform_index(std::min<std::size_t>(bytes.size(), 900))] ^= 1 << random.uniform_index(8);
      const Path path = scratch.write(std::to_string(trial) + '.' + extension, bytes);
      if (write_genres(path, {"Dub"}).outcome == written) {
        EXPECT_EQ(undo_write(path), restored) << path;
      }
      EXPECT_TRUE(read_contents(path) == bytes) << path;
    }
  }
}

TEST_F(Tagging, RestoredBackupHasPredictedGenreAgain) {
  const Path song = write_mp3("song.mp3");
  write_genres(song, {"Jazz"});
  const std::string backup = read_contents(song);
  const auto backup_mtime = last_write_time(song);
  ASSERT_EQ(undo_write(song), restored);
  for (const bool keeps_mtime : {true, false}) {
    std::ofstream(song, std::ios::binary) << backup;
    last_write_time(song, keeps_mtime ? backup_mtime : backup_mtime + 1min);
    EXPECT_TRUE(is_predicted(song));
    EXPECT_EQ(undo_write(song), restored);
  }
  write_mp3("song.mp3", encode_id3(3, encode_frame("TCON", "\0Jazz"s) + std::string(64, '\0')));
  EXPECT_FALSE(is_predicted(song));  // The user entered the same genre in another tagger.
}

TEST_F(Tagging, PredictionNeverReplacesItsSubgenre) {
  const Path song = write_mp3("song.mp3");
  write_genres(song, {"Rock > Metal > Thrash"}, ChosenBy::user);
  EXPECT_EQ(write_genres(song, {"Rock > Metal"}).outcome, unchanged);
  EXPECT_EQ(write_genres(song, {"Rock > Punk"}).outcome, written);
}

}  // namespace
}  // namespace genrekit::app
