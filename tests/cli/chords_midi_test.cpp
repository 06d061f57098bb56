#include "cli/program.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

using MidiChords = Program;

/// Returns a MIDI file with one bar of A minor and one of E7, two seconds each.
std::string make_two_bars(int channel) {
  constexpr int bar = 4 * Song::resolution;
  SongPart part{.channel = channel};
  for (const int pitch : {45, 60, 64, 69}) part.notes.push_back({0, bar, pitch});
  for (const int pitch : {40, 59, 62, 64, 68}) part.notes.push_back({bar, bar, pitch});
  return encode_smf(Song{.parts = {part}});
}

TEST_F(MidiChords, RecognizesChordsAndKeyFromNotes) {
  scratch.write("tune.mid", make_two_bars(0));
  const auto song = run_for_json({"chords", "tune.mid"}).at(0);
  ASSERT_EQ(song["chords"].size(), 2);
  EXPECT_EQ(song["chords"][0]["chord"], "A:min");
  EXPECT_EQ(song["chords"][1]["chord"], "E:7");
  EXPECT_NEAR(song["chords"][1]["start"].get<double>(), 2, 0.03);
  EXPECT_EQ(song["chords"][1]["end"], 4);
  EXPECT_EQ(song["key"], "A minor");
  EXPECT_TRUE(song["tuning_hz"].is_null());
}

TEST_F(MidiChords, DrumsOnlyFileIsNotApplicable) {
  scratch.write("drums.mid", make_two_bars(9));
  scratch.write("old.lab", "0 1 N\n");
  EXPECT_EQ(run_for_output({"chords", "drums.mid", "-o", "old.lab"}), "drums.mid: has no pitched notes\n");
  EXPECT_EQ(read_contents(scratch / "old.lab"), "0 1 N\n");
  EXPECT_EQ(run_for_json({"chords", "drums.mid"}).at(0)["status"], "not-applicable");
}

}  // namespace
}  // namespace genrekit::test
