#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"
#include "midi/general_midi.hpp"
#include "midi/key.hpp"
#include "midi/note_values.hpp"
#include "midi/onsets.hpp"
#include "midi/score.hpp"

namespace genrekit::midi {
namespace {

TEST(Grid, SnapsToTheNearestTick) {
  EXPECT_EQ(quantize_time(Beats(0.49), Ticks(12)), Ticks(6));
  EXPECT_EQ(quantize_time(Beats(0.54), Ticks(12)), Ticks(6));
  EXPECT_EQ(quantize_time(Beats(0.125), Ticks(12)), Ticks(2));
}

TEST(NoteValues, AreNearestInRatio) {
  for (std::size_t index = 0; index < note_values.size(); ++index) {
    EXPECT_EQ(find_nearest_note_value(note_values[index].length * 0.96), index);
    EXPECT_EQ(find_nearest_note_value(note_values[index].length * 1.04), index);
  }
  EXPECT_EQ(note_values[find_nearest_note_value(Beats(100))].name, "whole");
}

TEST(Onsets, MergeSimultaneousNotesAndSeparateDrums) {
  const std::vector<Note> notes{{.start = Ticks(0), .pitch = 64},
                                {.start = Ticks(1), .pitch = 36, .drum = true},
                                {.start = Ticks(5), .pitch = 60},
                                {.start = Ticks(6), .pitch = 72}};
  const std::vector<Onset> pitched = find_onsets(notes, select_pitched_notes(notes), Ticks(5));
  ASSERT_EQ(pitched.size(), 2);
  EXPECT_EQ(pitched[0].lowest, 60);
  EXPECT_EQ(pitched[0].highest, 64);
  EXPECT_EQ(pitched[0].pitch_classes, 0b10001);
  EXPECT_EQ(pitched[1].first_note, 3);
  EXPECT_EQ(find_onsets(notes, select_drum_notes(notes), Ticks(5)).size(), 1);
}

TEST(Onsets, MatchReferenceGrouping) {
  Random random(2);
  const auto draw_byte = [&](std::size_t bound) {
    return static_cast<std::uint8_t>(random.uniform_index(bound));
  };
  std::vector<Note> notes;
  for (Ticks now; notes.size() < 1000; now += Ticks(draw_byte(6)))
    notes.push_back(
        {.start = now, .length = Ticks(draw_byte(99)), .pitch = draw_byte(128), .velocity = draw_byte(128)});

  auto next = notes.begin();
  for (const Onset& onset : find_onsets(notes, select_pitched_notes(notes), Ticks(4))) {
    const auto is_late = [&](const Note& note) { return note.start - next->start > Ticks(4); };
    const std::span<const Note> group(next, std::find_if(next, notes.end(), is_late));
    ASSERT_EQ(onset.size, group.size());
    EXPECT_EQ(onset.first_note, next - notes.begin());
    EXPECT_EQ(onset.start, next->start);
    EXPECT_EQ(onset.length, std::ranges::max(group, {}, &Note::length).length);
    EXPECT_EQ(onset.lowest, std::ranges::min(group, {}, &Note::pitch).pitch);
    EXPECT_EQ(onset.highest, std::ranges::max(group, {}, &Note::pitch).pitch);
    EXPECT_EQ(onset.velocity, std::ranges::max(group, {}, &Note::velocity).velocity);
    next += std::ssize(group);
  }
  EXPECT_EQ(next, notes.end());
}

TEST(Key, IsFoundInEveryTransposition) {
  for (std::size_t tonic = 0; tonic < 12; ++tonic) {
    for (const Mode mode : {Mode::major, Mode::minor}) {
      const int third = mode == Mode::major ? 4 : 3;
      Chroma weights{};
      for (const int tone : {0, 0, 0, 2, third, third, 5, 7, 7, third + 5, 11})
        ++weights[(tonic + tone) % 12];
      EXPECT_EQ(detect_key(weights).tonic, tonic);
      EXPECT_EQ(detect_key(weights).mode, mode);
    }
  }
  EXPECT_EQ(detect_key({}).correlation, 0);
}

TEST(GeneralMidi, NamesMatchProgramAndKeyNumbers) {
  EXPECT_EQ(program_names[29], "overdriven_guitar");
  EXPECT_EQ(family_names[static_cast<std::size_t>(get_instrument_family(29))], "distorted_guitar");
  EXPECT_EQ(family_names[static_cast<std::size_t>(get_instrument_family(127))], "sound_effect");
  EXPECT_EQ(drum_key_names[56 - first_drum_key], "cowbell");
  EXPECT_EQ(drum_names[static_cast<std::size_t>(get_drum_type(70))], "shaker");
}

}  // namespace
}  // namespace genrekit::midi
