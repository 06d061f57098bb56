#include "midi/io/reader.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "support/scratch.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

using test::decode_hex;
using test::encode_chunk;
using test::encode_smf;
using Strings = std::vector<std::string>;

const std::string track_end = " 00 FF 2F 00";
const std::string middle_c = " 00 90 3C 64 60 80 3C 00";  // Middle C for one beat.

std::string make_file(const Strings& tracks, test::SmfHeader header = {.division = 96}) {
  Strings bytes;
  for (const std::string& track : tracks) bytes.push_back(decode_hex(track + track_end));
  return encode_smf(bytes, header);
}

Score read_track(const std::string& events) { return parse_midi(make_file({events})); }

std::string get_parse_error(const std::string& bytes) {
  try {
    parse_midi(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Reader, ReadsANote) {
  const Score score = read_track("00 C2 1D 30 92 40 50 81 40 92 40 00");
  const Note expected{
      .start = Ticks(48), .length = Ticks(192), .channel = 2, .pitch = 64, .velocity = 80, .program = 29};
  EXPECT_EQ(score.notes, std::vector{expected});
  EXPECT_EQ(score.repairs, Strings{});
  EXPECT_DOUBLE_EQ(score.compute_duration().value, 1.25);
}

TEST(Reader, CarriesRunningStatusAcrossMetaAndSystemExclusive) {
  EXPECT_EQ(read_track("00 90 3C 64 00 FF 01 01 41 00 3E 64").notes.size(), 2);
  EXPECT_EQ(read_track("00 90 3C 64 00 F0 02 01 F7 00 3E 64").notes.size(), 2);
}

TEST(Reader, RepairsFileStructure) {
  const std::string two = make_file({middle_c, middle_c});
  constexpr std::size_t first_length = 21;
  const auto replace_byte = [&](std::size_t offset, char byte) {
    return std::string(two).replace(offset, 1, 1, byte);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {encode_smf({decode_hex(middle_c), decode_hex(middle_c + track_end)}),
       "closed a track that had no end-of-track"},
      {replace_byte(first_length - 2, 0x7F), "corrected the length of a track"},
      {replace_byte(first_length, 5), "corrected the length of a track"},
      {replace_byte(first_length, 15), "corrected the length of a track"},
      {replace_byte(first_length, 32), "corrected the length of a track"},  // Covers exactly the next track.
      {replace_byte(11, 5), "corrected the number of tracks in the header"},
      {replace_byte(11, 1), "corrected the number of tracks in the header"},
      {replace_byte(7, 0), "corrected the length of the header"},
      {replace_byte(9, 7), "read an unknown format as format 1"},
      {replace_byte(13, 0), "replaced a resolution of 0 by 480 ticks a quarter"},
      {two + "\x1A\x1A\x1A", "skipped bytes outside any track"},
      {std::string(two).insert(34, 3, '\0'), "skipped bytes outside any track"},
      {make_file({middle_c + track_end + middle_c}), "read on past an early end-of-track"},
      {encode_smf({decode_hex(middle_c + middle_c + " 00 90 3C")}), "dropped a truncated event"},
      {encode_smf({decode_hex(middle_c + middle_c + " 00 FF 01 7F 41")}), "dropped a truncated event"},
  };
  for (const auto& [bytes, repair] : cases) {
    const Score score = parse_midi(bytes);
    EXPECT_EQ(score.notes.size(), 2) << repair;
    EXPECT_EQ(score.repairs, Strings{repair});
  }
}

TEST(Reader, SkipsUnknownChunksWithoutRepair) {
  const Score score = parse_midi(make_file({middle_c}).insert(14, encode_chunk("XFIH", "anything")));
  EXPECT_EQ(score.notes.size(), 1);
  EXPECT_EQ(score.repairs, Strings{});
}

TEST(Reader, ResynchronizesAfterInvalidEvents) {
  const std::vector<std::pair<std::string, Strings>> cases{
      {"00 B0 07 FF", {"lowered a data byte to 127"}},
      {"00 FF 59 02 08 00", {}},
      {"00 FF 01 00 00 FF 21 00", {}},
      {"00 FF 51 00 00 FF 51 03 00 00 00", {"ignored an impossible tempo (2 times)"}},
      {"00 FF 58 04 00 02 18 08 00 FF 58 02 04 FF", {"ignored an impossible time signature (2 times)"}},
      {"00 F2 01 02 00 F8", {"skipped a system message that does not belong in a file (2 times)"}},
      {"00 3C 64", {"skipped data that had no status byte"}},
      {"80 80 80 80 C0 00", {"ended an overlong number after four bytes"}},
  };
  for (const auto& [events, repairs] : cases) {
    const Score score = read_track(events + middle_c);
    EXPECT_EQ(score.notes, read_track(middle_c).notes) << events;
    EXPECT_EQ(score.repairs, repairs) << events;
  }
}

TEST(Reader, UnwrapsRmidAndMacBinaryWithAnyExtension) {
  const std::string original = test::encode_song(test::SongStyle::rock, 1);
  const test::TemporaryDirectory scratch;
  for (const std::string& bytes :
       {original, test::wrap_in_rmid(original), test::wrap_in_macbinary(original)}) {
    EXPECT_TRUE(has_midi_signature(bytes.substr(0, 512)));
    for (const char* name : {"a.kar", "b.MID"})
      EXPECT_EQ(read_midi(scratch.write(name, bytes)), parse_midi(original));
  }
  EXPECT_FALSE(has_midi_signature("RIFF1234WAVEfmt "));
  EXPECT_FALSE(has_midi_signature(""));
}

TEST(Reader, ConcatenatesFormatTwoTracks) {
  const Score score = parse_midi(make_file({middle_c, middle_c}, {.format = 2, .division = 96}));
  EXPECT_EQ(score.notes.at(1).start, Ticks(96));
}

TEST(Reader, SmpteTimingIgnoresTempo) {
  const std::string thousand_ticks = "00 FF 51 03 0F 42 40 00 90 3C 64 87 68 3C 00";
  EXPECT_DOUBLE_EQ(parse_midi(make_file({thousand_ticks}, {.division = 0xE728})).compute_duration().value, 1);
  EXPECT_NEAR(parse_midi(make_file({thousand_ticks}, {.division = 0xE364})).compute_duration().value,
              10 / 29.97, 1e-6);
}

TEST(Reader, MapsTempoAndMeter) {
  // One bar of 4/4 at 120 BPM, then 6/8 at 60 BPM, interrupted after four beats by 2/4.
  const Score score =
      read_track("83 00 FF 51 03 0F 42 40 00 FF 58 04 06 03 18 08 83 00 FF 58 04 02 02 18 08");
  EXPECT_DOUBLE_EQ(score.to_seconds(Ticks(5 * 96)).value, 3);
  EXPECT_EQ(score.get_bar_position(Ticks(7 * 96 + 48)).bar, 2);
  EXPECT_EQ(score.get_bar_position(Ticks(7 * 96 + 48)).offset, Beats(0.5));
  EXPECT_EQ(score.get_bar_position(Ticks(10 * 96)).bar, 4);
}

TEST(Reader, AddsHugeDeltasWithoutOverflow) {
  std::string events;
  for (int count = 0; count < 9; ++count) events += "FF FF FF 7F FF 01 00 ";
  EXPECT_EQ(read_track(events + middle_c).notes.at(0).start, Ticks(9LL * 0x0FFFFFFF));
}

TEST(Reader, ReleasesTheOldestOfOverlappingNotes) {
  const Score score = read_track("00 90 3C 64 10 3C 64 10 3C 00 30 3C 00 00 3C 00");
  ASSERT_EQ(score.notes.size(), 2);
  EXPECT_EQ(score.notes[0].length, Ticks(0x20));
  EXPECT_EQ(score.notes[1].length, Ticks(0x40));
}

TEST(Reader, EndsUnreleasedNotesAfterOneBeat) {
  const Score score = parse_midi(make_file({"00 90 3C 64 FF 7F FF 01 00", "10 80 3C 00"}));
  EXPECT_EQ(score.notes.at(0).length, Ticks(96));
  EXPECT_EQ(score.repairs, Strings{"ended a note that was never released after one beat"});
}

TEST(Reader, ResolvesProgramsAcrossTracksPreferringSameTrack) {
  EXPECT_EQ(read_track(middle_c).notes.at(0).program, 0);
  EXPECT_EQ(parse_midi(make_file({middle_c, "00 C0 05"})).notes.at(0).program, 5);
  const Score shared = parse_midi(make_file({"00 C0 07" + middle_c, "00 C0 05" + middle_c}));
  EXPECT_EQ(shared.notes.at(0).program, 5);
  EXPECT_EQ(shared.notes.at(1).program, 7);
  const Score ports = parse_midi(make_file({"00 FF 21 01 01" + middle_c, "00 C0 05"}));
  EXPECT_EQ(ports.notes.at(0).channel, 16);
  EXPECT_EQ(ports.notes.at(0).program, 0);
}

TEST(Reader, FindsDrumsOnAnyChannel) {
  const auto is_drum = [](const std::string& events) { return read_track(events).notes.at(0).drum; };
  const std::string gs_reset = "00 F0 0A 41 10 42 12 40 00 7F 00 41 F7 ";
  EXPECT_FALSE(is_drum(middle_c));
  EXPECT_TRUE(is_drum("00 99 24 64"));
  EXPECT_TRUE(is_drum("00 F0 0A 41 10 42 12 40 11 15 02 18 F7" + middle_c));
  EXPECT_TRUE(is_drum("00 F0 0A 41 10 42 12 40 1A 15 02 0F F7 00 9A 24 64"));
  EXPECT_FALSE(is_drum("00 F0 0A 41 10 42 12 40 10 15 00 1B F7 00 99 24 64"));
  EXPECT_TRUE(is_drum("00 F0 08 43 10 4C 08 00 07 01 F7" + middle_c));
  EXPECT_TRUE(is_drum("00 B0 00 7F 00 C0 00" + middle_c));
  EXPECT_TRUE(is_drum("00 B0 00 78 00 C0 00" + middle_c));
  EXPECT_FALSE(is_drum("00 B0 00 79 00 C0 00" + middle_c));
  EXPECT_FALSE(is_drum(gs_reset + "00 B0 00 7F 00 C0 00" + middle_c));
}

TEST(Reader, ErrorMessagesNameTheCause) {
  EXPECT_EQ(get_parse_error(""), "is empty");
  EXPECT_EQ(get_parse_error("<html>"), "is not a MIDI file: it does not begin with MThd");
  EXPECT_EQ(get_parse_error(make_file({middle_c}).substr(0, 10)),
            "has a truncated MIDI header: 10 bytes, expected at least 14");
  EXPECT_EQ(get_parse_error(make_file({middle_c}).substr(0, 18)),
            "is a corrupt MIDI file: the header's track count is 1, but no MTrk chunk was found");
  EXPECT_EQ(get_parse_error(test::wrap_in_rmid("")), "is an RMID file without an MThd chunk");
}

TEST(Reader, RejectsInputAboveLimits) {
  EXPECT_EQ(get_parse_error(make_file({middle_c}) + std::string(max_file_bytes, '\0')),
            "is larger than the limit of 32 MB");
  EXPECT_EQ(
      get_parse_error(encode_smf({decode_hex("00 90 3C 64") + std::string(3 * max_note_count, '\x01')})),
      "has more than the limit of 2000000 notes");
  EXPECT_EQ(get_parse_error(encode_smf(Strings(max_track_count + 1))),
            "has more than the limit of 65535 tracks");
}

TEST(Reader, ContentHashIgnoresTextEvents) {
  const std::uint64_t original = compute_content_hash(read_track(middle_c));
  EXPECT_EQ(compute_content_hash(read_track("00 FF 03 02 41 42" + middle_c)), original);
  for (const char* change : {"00 C0 01", "00 E0 00 50", "00 FF 51 03 0F 42 40", "00 FF 58 02 03 02", "00 F8"})
    EXPECT_NE(compute_content_hash(read_track(change + middle_c)), original) << change;
}

TEST(Reader, AgreesWithTheNoteCountsOfPublicTestFiles) {
  const char* data = std::getenv("GENREKIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "GENREKIT_DATA is not set";
  const Path directory = Path(data) / "smf-tests";
  std::ifstream table(directory / "files.csv");
  std::string line;
  ASSERT_TRUE(std::getline(table, line));
  ASSERT_TRUE(line.starts_with("path,md5,magic,parses_cleanly,format,tracks,division,notes,"));
  while (std::getline(table, line)) {
    std::istringstream row(line);
    Strings cells;
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    const Score score = read_midi(directory / cells.at(0));
    EXPECT_EQ(score.format, std::stoi(cells.at(4))) << line;
    EXPECT_EQ(score.track_count, std::stoul(cells.at(5))) << line;
    EXPECT_EQ(score.resolution.value, std::stoi(cells.at(6))) << line;
    EXPECT_EQ(score.notes.size(), std::stoul(cells.at(7))) << line;
  }
}

}  // namespace
}  // namespace genrekit::midi
