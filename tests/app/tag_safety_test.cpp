// Files that tagging must not replace: those being written, incomplete ones, and those that would lose a
// field.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "app/tag_fixture.hpp"
#include "core/random.hpp"
#include "support/process.hpp"
#include "support/synth.hpp"
#include "tags/writer_guard.hpp"

namespace genrekit::app {
namespace {

using testing::HasSubstr;

class TaggingSafety : public Tagging {
 protected:
  /// Encodes 3 s of noise with one ffmpeg process. Each output is a file name, then its options.
  std::vector<Path> encode_noise(const std::vector<std::vector<std::string>>& outputs,
                                 bool adds_silence = false) {
    Random random(1);
    test::Waveform sound{std::vector<float>(3 * 44100), Hertz(44100)};
    for (float& sample : sound.samples) sample = static_cast<float>(random.uniform() - 0.5);
    if (adds_silence) {
      for (const std::size_t index : {sound.samples.size(), std::size_t{50000}, std::size_t{0}})
        sound.samples.insert(sound.samples.begin() + index, 2 * 44100, 0.0F);
    }
    std::vector<std::string> arguments{"-i", scratch.write("source", test::encode_wav(sound))};
    std::vector<Path> paths;
    for (const auto& output : outputs) {
      arguments.insert(arguments.end(), output.begin() + 1, output.end());
      arguments.push_back(paths.emplace_back(scratch / output.front()));
    }
    test::run_ffmpeg(arguments);
    return paths;
  }

  std::vector<Path> encode_all_formats(bool adds_silence = false) {
    return encode_noise(
        {{"xing.mp3", "-b:a", "192k"},
         {"plain.mp3", "-b:a", "192k", "-write_xing", "0"},
         {"a.mp2"},
         {"a.aac", "-b:a", "192k"},
         {"a.flac"},
         {"a.ogg", "-b:a", "192k"},
         {"a.oga"},
         {"a.opus", "-b:a", "192k", "-vbr", "off"},
         {"a.m4a", "-b:a", "192k"},
         {"faststart.m4a", "-c:a", "alac", "-movflags", "faststart"},
         {"fragments.mp4", "-b:a", "192k", "-movflags", "empty_moov", "-frag_duration", "500000"},
         {"pcm.mov", "-c:a", "pcm_s16le", "-movflags", "faststart"},
         {"a.wav"},
         {"a.aiff"}},
        adds_silence);
  }

  void expect_left_alone(const Path& path, const std::string& reason = "") {
    const std::string original = read_contents(path);
    for (const ChosenBy by : {ChosenBy::model, ChosenBy::user}) {
      const TagResult result = write_genres(path, {"Dub"}, by);
      EXPECT_EQ(result.outcome, TagOutcome::left_alone)
          << path << ' ' << original.size() << ' ' << result.reason;
      EXPECT_THAT(result.reason, HasSubstr(reason)) << path;
    }
    EXPECT_TRUE(read_contents(path) == original) << path;
  }
};

TEST_F(TaggingSafety, CompleteFilesWithDigitalSilenceAreTagged) {
  for (const Path& path : encode_all_formats(/*adds_silence=*/true)) expect_round_trip(path, {"Dub"});
}

TEST_F(TaggingSafety, IdleWriterPreventsWriteAndUndo) {
  for (const char* extension : stored_extensions) {
    const Path path = copy_stored_song(extension);
    std::ofstream writer(path, std::ios::app);
    expect_left_alone(path, "is open for writing");
    writer.close();
    const std::ifstream reader(path);
    ASSERT_EQ(write_genres(path, {"Dub"}).outcome, TagOutcome::written) << path;
    writer.open(path, std::ios::app);
    EXPECT_EQ(undo_write(path), TagOutcome::left_alone) << path;
    writer.close();
    EXPECT_EQ(undo_write(path), TagOutcome::restored) << path;
  }
}

TEST_F(TaggingSafety, WriterThatOpensJustBeforeTheRenameCancelsIt) {
  const Path path = write_mp3("a.mp3");
  const std::string original = read_contents(path);
  const tags::GenreFile file(path);
  const auto open_writer = [&](const tags::FileIdentity&) {
    EXPECT_EQ(open(path.c_str(), O_WRONLY | O_NONBLOCK), -1);  // A blocking call would wait for the lease.
  };
  EXPECT_THAT([&] { file.rewrite(file.make_fields({"Dub"}), {"Dub"}, tags::EditKind::change, open_writer); },
              testing::ThrowsMessage<tags::UnsafeEditError>(HasSubstr("is open for writing")));
  EXPECT_TRUE(read_contents(path) == original);
}

TEST_F(TaggingSafety, WritersAreFoundWithoutALease) {
  const tags::OpenFile file(write_mp3("a.mp3"));
  EXPECT_FALSE(tags::has_visible_writer(file));
  const std::ofstream writer(file.path(), std::ios::app);
  EXPECT_TRUE(tags::has_visible_writer(file));
}

TEST_F(TaggingSafety, TruncatedFilesAreLeftAlone) {
  for (const Path& path : encode_all_formats()) {
    const std::string bytes = read_contents(path);
    for (const std::size_t size :
         {bytes.size() - 3, bytes.size() - 101, bytes.size() / 2, std::size_t{32768}})
      expect_left_alone(scratch.write(path.filename(), bytes.substr(0, size)));
  }
}

TEST_F(TaggingSafety, FilesTruncatedAtAFrameBoundaryAreLeftAlone) {
  const auto paths = encode_noise({{"a.ogg"},
                                   {"a.flac"},
                                   {"a.m4a", "-movflags", "faststart"},
                                   {"a.mp3", "-ar", "48000", "-b:a", "128k"}});
  const auto truncate_at = [&](const Path& path, const std::string& signature, std::size_t margin = 0) {
    resize_file(path, read_contents(path).rfind(signature) - margin);
    expect_left_alone(path, "truncated");
  };
  truncate_at(paths[0], "OggS");
  truncate_at(paths[1], "\xFF\xF8\x79\x08");  // The header of a last frame: 44.1 kHz, mono, 16 bits.
  truncate_at(paths[2], "mdat", 4);
  resize_file(paths[3], file_size(paths[3]) - 384);
  expect_left_alone(paths[3], "bytes of frames, expected");
  expect_left_alone(scratch.write("tag.mp3", read_contents(write_mp3("tag.mp3")) + "TAGTit"),
                    "inside the tag");
}

TEST_F(TaggingSafety, HolesAndPreallocatedRangesAreLeftAlone) {
  for (const Path& path : encode_all_formats()) {
    const std::string bytes = read_contents(path);
    // A torrent piece, which is unaligned in a torrent of several files, and a download into a zeroed file.
    for (const auto& [offset, size] :
         {std::pair<std::size_t, std::size_t>{16384, 16384}, {20001, 16384}, {32768, bytes.size() - 32768}})
      expect_left_alone(scratch.write(path.filename(), std::string(bytes).replace(offset, size, size, '\0')));
    for (const bool preallocates : {false, true}) {
      {
        const tags::FileDescriptor file(
            open(scratch.write(path.filename(), bytes.substr(0, 20001)).c_str(), O_WRONLY));
        if (!preallocates || fallocate(file.get(), 0, 0, bytes.size()) != 0) resize_file(path, bytes.size());
      }
      expect_left_alone(path);
    }
  }
}

TEST_F(TaggingSafety, HoleInCoverArtIsNotMistakenForPadding) {
  std::string tag =
      encode_id3(3, encode_frame("PRIV", "owner\0"s + std::string(50000, 'x')) + std::string(16384, '\0'));
  expect_round_trip(write_mp3("a.mp3", tag), {"Dub"});
  expect_left_alone(write_mp3("b.mp3", tag.replace(16384, 16384, 16384, '\0')), "at offset 16384 are zeros");
}

TEST_F(TaggingSafety, DownloadControlFilePreventsTagging) {
  scratch.write("a.mp3.aria2", "");
  expect_left_alone(write_mp3("a.mp3"), "'.aria2'");
  expect_left_alone(write_mp3("b.mp3.part"), "'.part'");
}

TEST_F(TaggingSafety, StaleHeadersAreLeftAlone) {
  for (const Path& path : encode_noise({{"a.wav"}, {"a.aiff"}})) {
    const std::string bytes = read_contents(path);
    for (const std::string& samples : {bytes.substr(1000, 5000), std::string(5000, '\0')})
      expect_left_alone(scratch.write(path.filename(), bytes + samples), "stale header");
    expect_round_trip(scratch.write(path.filename(), bytes + id3v1_tag), {"Dub"});
  }
  std::string wav = test::encode_wav({std::vector<float>(8000), Hertz(8000)});
  wav.replace(40, 4, tags::encode_integer(8000, 4, ByteOrder::little));
  expect_left_alone(scratch.write("data.wav", wav), "stale header");
}

TEST_F(TaggingSafety, NoFieldIsHiddenFromFFmpegOrTagLib) {
  const std::string audio = read_contents(write_mp3("a.mp3"));
  const std::string title = encode_id3(3, encode_frame("TIT2", "\0Title"s));
  const auto encode_word = [](std::size_t value) {
    return tags::encode_integer(value, 4, ByteOrder::little);
  };
  const std::string item = encode_word(5) + encode_word(0) + "Title\0Title"s;
  const std::string ape = item + "APETAGEX" + encode_word(2000) + encode_word(item.size() + 32) +
                          encode_word(1) + std::string(12, '\0');
  const std::string flac = read_contents(encode_noise({{"a.flac", "-fflags", "+bitexact"}})[0]);
  const std::vector<std::string> layouts{encode_id3(3, std::string(1024, '\0')) + audio + id3v1_tag,
                                         std::string(32, '\0') + title + audio, audio + ape, title + flac};
  for (const std::string& bytes : layouts)
    expect_left_alone(scratch.write("song", bytes), "would hide its field");
  expect_round_trip(encode_noise({{"a.wav", "-metadata", "album=Album"}})[0], {"Dub"});
}

TEST_F(TaggingSafety, GenresThatTagLibCannotReadAreKept) {
  const std::string title = encode_frame("TIT2", "\0Title"s);
  for (const Path& path :
       {write_mp3("second.mp3", encode_id3(3, title) + encode_id3(3, encode_frame("TCON", "\0(75)"s))),
        write_mp3("no-bom.mp3", encode_id3(3, title + encode_frame("TCON", "\1\x20\4\x3E\4\x3A\4"))),
        write_mp3("txxx.mp3", encode_id3(3, encode_frame("TXXX", "\0GENRE\0Polka"s))),
        encode_noise({{"a.mov", "-metadata", "genre=Polka"}})[0]}) {
    EXPECT_EQ(write_genres(path, {"Dub"}, ChosenBy::model, ReplacePolicy::nothing).outcome,
              TagOutcome::unchanged)
        << path;
    expect_left_alone(path, "has a genre");
  }
  expect_round_trip(write_mp3("none.mp3", encode_id3(3, encode_frame("TCON", "\0(255)"s))), {"Dub"});
}

TEST_F(TaggingSafety, AbsoluteOffsetsAreNotInvalidated) {
  const auto write_chapter = [&](const std::string& offsets) {
    return write_mp3("a.mp3", encode_id3(3, encode_frame("CHAP", "c\0\0\0\0\0\0\0\0\x40"s + offsets)));
  };
  expect_left_alone(write_chapter("\0\0\0\x2A\0\0\2\0"s), "byte offsets");
  expect_round_trip(write_chapter(std::string(8, '\xFF')), {"Dub"});
  const std::string meta = "\0\0\0\x1Cmeta\0\0\0\0\0\0\0\x10iloc\0\0\0\0\0\0\0\0"s;
  expect_left_alone(scratch.write("a.m4a", read_contents(copy_stored_song("m4a")) + meta), "byte offsets");
}

TEST_F(TaggingSafety, Id3v1UndoRestoresTheBytesForAnySpelling) {
  const std::string original = read_contents(write_mp3("a.mp3")) + id3v1_tag;
  const Path path = scratch.write("a.mp3", original);
  EXPECT_EQ(write_genres(path, {"electronic"}).outcome, TagOutcome::written);
  EXPECT_EQ(undo_write(path), TagOutcome::restored);
  EXPECT_TRUE(read_contents(path) == original);
}

TEST_F(TaggingSafety, JournalWithAPendingLogBecomesOnePrivateFile) {
  const Path path = write_mp3("a.mp3");
  write_genres(path, {"Dub"});
  const Path journal = tags::get_journal_path();
  rename(journal, scratch / "old");
  {
    // Copies a database whose only row is still in its write-ahead log.
    storage::Database old(scratch / "old", storage::DatabaseMode::cache);
    for (const char* sql : {"CREATE TABLE saved AS SELECT * FROM changes", "DELETE FROM changes",
                            "PRAGMA wal_checkpoint(TRUNCATE)", "INSERT INTO changes SELECT * FROM saved"})
      old.execute(sql);
    for (const std::string suffix : {"", "-wal"})
      write_file(journal.string() + suffix, read_contents(scratch / ("old" + suffix)));
  }
  EXPECT_EQ(undo_write(path), TagOutcome::restored);

  tags::Journal open_journal;
  open_journal.add_entry({});
  EXPECT_EQ(status(journal).permissions(), std::filesystem::perms(0600));
  EXPECT_FALSE(exists(Path(journal) += "-wal"));
  copy_file(journal, scratch / "backup");
  EXPECT_EQ(storage::Database(scratch / "backup").execute("SELECT count(*) FROM changes"), "3");
}

}  // namespace
}  // namespace genrekit::app
