#include "audio/chords/recognize.hpp"

#include <gmock/gmock.h>

#include "audio/chords/chroma.hpp"
#include "audio/chords/templates.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "support/strum.hpp"

namespace genrekit::audio {
namespace {

using test::make_turnaround;
using test::synthesize_chords;

ChordSheet recognize_sound(const test::Waveform& sound) {
  return recognize_chords(make_block_reader({sound.samples, sound.sample_rate}));
}

std::string format_labels(const ChordSheet& sheet) {
  std::string text;
  for (const TimedChord& timed : sheet.chords)
    text += (text.empty() ? "" : " ") + format_harte_label(timed.chord, sheet.key.value_or(Key()));
  return text;
}

test::Voicing make_voicing(const Chord& chord) {
  test::Voicing pitches{static_cast<int>(36 + (chord.root + chord.bass) % 12)};
  const auto root = static_cast<int>(55 + (chord.root + 5) % 12);
  for (int pitch = root; pitch < root + 12; ++pitch) {
    if (chord.contains(pitch % 12)) pitches.push_back(pitch);
  }
  return pitches;
}

TEST(ChordRecognition, FindsProgressionAndChangeTimes) {
  const ChordSheet sheet =
      recognize_sound(synthesize_chords(make_turnaround(), Seconds(1.5), 0, Hertz(44100)));
  ASSERT_EQ(format_labels(sheet), "C:maj A:min F:maj G:7");
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(sheet.chords[i].start.value, 1.5 * i, 0.1);
    EXPECT_EQ(sheet.chords[i].start, i == 0 ? Seconds(0) : sheet.chords[i - 1].end);
  }
  EXPECT_NEAR(sheet.chords.back().end.value, 6, 1e-9);
  EXPECT_EQ(sheet.key, (Key{0, Mode::major}));
}

TEST(ChordRecognition, DetectsEveryQualityAndInversion) {
  const auto& states = get_chord_states();
  ASSERT_EQ(states.size(), 205);
  for (std::size_t shape = 0; shape < 17; ++shape) {
    const Chord chord = *states[1 + 12 * shape + shape * 5 % 12];
    const ChordSheet sheet = recognize_sound(synthesize_chords({make_voicing(chord)}, Seconds(2)));
    EXPECT_EQ(format_labels(sheet), format_harte_label(chord, sheet.key.value_or(Key())));
  }
}

TEST(ChordRecognition, EstimatesAndCompensatesTuning) {
  for (const double tuning : {-0.45, -0.2, 0.0, 0.3, 0.45}) {
    const ChordSheet sheet = recognize_sound(synthesize_chords(make_turnaround(3), Seconds(1), tuning));
    EXPECT_EQ(format_labels(sheet), "Eb:maj C:min Ab:maj Bb:7") << tuning;
    EXPECT_NEAR(sheet.tuning.value_or(1), tuning, 0.03);
  }
}

TEST(ChordRecognition, IsIndependentOfGainAndThreadCount) {
  test::Waveform sound = synthesize_chords(make_turnaround(), Seconds(1));
  const ChordSheet loud = recognize_sound(sound);
  for (float& sample : sound.samples) sample /= 256;
  run_with_threads(1, [&] {
    const ChordSheet quiet = recognize_sound(sound);
    ASSERT_EQ(format_labels(quiet), format_labels(loud));
    EXPECT_EQ(quiet.chords.back().start, loud.chords.back().start);
  });
}

TEST(ChordRecognition, SilenceAndNoiseHaveNoChord) {
  test::Waveform sound{Vector(44100)};
  const ChordSheet silence = recognize_sound(sound);
  EXPECT_EQ(format_labels(silence), "N");
  EXPECT_TRUE(silence.silent);
  Random random(1);
  for (float& sample : sound.samples) sample = static_cast<float>(0.1 * random.normal());
  const ChordSheet noise = recognize_sound(sound);
  EXPECT_EQ(format_labels(noise), "N");
  EXPECT_FALSE(noise.silent || noise.key || noise.tuning);
}

TEST(ChordRecognition, RestWithHumHasNoChord) {
  test::Waveform sound = synthesize_chords({make_turnaround()[0], {}, make_turnaround()[2]}, Seconds(2.5));
  const test::Waveform hum = synthesize_chords({{43, 55, 59, 62}}, Seconds(7.5));
  for (std::size_t i = 0; i < sound.samples.size(); ++i) sound.samples[i] += hum.samples[i] / 2000;
  EXPECT_EQ(format_labels(recognize_sound(sound)), "C:maj N F:maj");
}

TEST(ChordRecognition, SegmentsCoverAnyDuration) {
  const test::Waveform sound = synthesize_chords(make_turnaround(), Seconds(0.2));
  for (const std::size_t count : {1, 511, 512, 2049, 8000}) {
    const ChordSheet sheet =
        recognize_chords(make_block_reader({std::span(sound.samples).first(count), sound.sample_rate}));
    EXPECT_DOUBLE_EQ(sheet.chords.back().end.value, count / sound.sample_rate.value);
    for (const TimedChord& timed : sheet.chords) EXPECT_LT(timed.start, timed.end);
  }
}

std::vector<TimedNote> make_timed_notes(const std::vector<test::Voicing>& chords) {
  std::vector<TimedNote> notes;
  for (std::size_t bar = 0; bar < chords.size(); ++bar) {
    for (const int pitch : chords[bar])
      notes.push_back({Seconds(2.0 * bar), Seconds(2.0 * bar + 2), static_cast<std::uint8_t>(pitch), 90});
  }
  return notes;
}

TEST(ChordRecognition, SmoothingPreservesChordOfSingleRepeat) {
  std::vector<test::Voicing> chords;
  chords.reserve(24);
  for (std::size_t bar = 0; bar < 24; ++bar) chords.push_back(make_turnaround()[bar % 4]);
  chords[10] = make_voicing({5, Quality::min});
  const ChordSheet sheet = recognize_chords(compute_note_chroma(make_timed_notes(chords)));
  ASSERT_EQ(sheet.chords.size(), 24);
  EXPECT_EQ(sheet.chords[6].chord, (Chord{5, Quality::maj}));
  EXPECT_EQ(sheet.chords[10].chord, (Chord{5, Quality::min}));
  EXPECT_NEAR(sheet.chords[10].start.value, 20, 0.03);
  EXPECT_FALSE(sheet.tuning);
}

TEST(ChordRecognition, FindsRandomChordsAcrossSections) {
  Random random(2);
  std::vector<Chord> expected;
  std::vector<test::Voicing> chords;
  for (std::size_t root = 0; expected.size() < 160; root = (root + 1 + random.uniform_index(11)) % 12)
    chords.push_back(
        make_voicing(expected.emplace_back(Chord{root, static_cast<Quality>(random.uniform_index(2))})));
  const ChordSheet sheet = recognize_chords(compute_note_chroma(make_timed_notes(chords)));
  ASSERT_EQ(sheet.chords.size(), expected.size());
  for (std::size_t bar = 0; bar < expected.size(); ++bar)
    EXPECT_EQ(sheet.chords[bar].chord, expected[bar]) << bar;
}

TEST(ChordRecognition, RejectsEmptyAndOverlongNoteLists) {
  EXPECT_THAT([&] { compute_note_chroma({}); },
              testing::ThrowsMessage<NoPrediction>(testing::HasSubstr("has no pitched notes")));
  EXPECT_THAT([&] { compute_note_chroma(std::vector<TimedNote>{{Seconds(0), Seconds(1e9), 60, 90}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("limit of 12 hours")));
}

}  // namespace
}  // namespace genrekit::audio
