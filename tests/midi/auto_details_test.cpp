#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "midi/auto_features.hpp"
#include "midi/io/reader.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

using test::Song;
using test::SongPart;

constexpr int quarter = Song::resolution;
constexpr int bar_ticks = 4 * quarter;
constexpr int drum_part = 9;
constexpr int distortion_guitar = 30;
constexpr int fingered_bass = 33;

class NamedFeatures {
 public:
  explicit NamedFeatures(const Score& score) : values_(extract_auto_features(score)) {}
  explicit NamedFeatures(const Song& song) : NamedFeatures(parse_midi(test::encode_smf(song))) {}

  float operator[](std::string_view column) const {
    return values_.at(std::ranges::find(get_auto_columns(), column) - get_auto_columns().begin());
  }

  /// Inverts the square root of FeatureWriter::add_fraction.
  [[nodiscard]] float get_fraction(std::string_view column) const {
    return (*this)[column] * (*this)[column];
  }

 private:
  Vector values_;
};

/// Appends `chords` cyclically, one every `gap` ticks, for `bars` bars.
SongPart repeat_chords(SongPart part, const std::vector<std::vector<int>>& chords, int gap, int bars = 8) {
  for (int count = 0; count * gap < bars * bar_ticks; ++count) {
    for (const int pitch : chords[count % chords.size()]) part.notes.push_back({count * gap, gap, pitch});
  }
  return part;
}

TEST(AutoDetails, ShapesKeepTheInversionAndSonoritiesDoNot) {
  const NamedFeatures song(Song{
      .parts = {repeat_chords({}, {{60, 64, 67}, {64, 67, 72}, {57, 60, 64}, {60, 64, 67}}, bar_ticks)}});
  EXPECT_FLOAT_EQ(song.get_fraction("sonority.0_4_7"), 0.75);
  EXPECT_FLOAT_EQ(song.get_fraction("sonority.0_3_7"), 0.25);
  EXPECT_FLOAT_EQ(song.get_fraction("shape.0_4_7"), 0.5);
  EXPECT_FLOAT_EQ(song.get_fraction("shape.0_3_8"), 0.25);
  EXPECT_FLOAT_EQ(song.get_fraction("harmony.major_chord_c"), 0.75);
  EXPECT_FLOAT_EQ(song.get_fraction("harmony.minor_chord_a"), 0.25);
  EXPECT_EQ(song["passage.tones_4_or_fewer"], 1);
  EXPECT_EQ(song["passage.bass_tones_3"], 1);
}

TEST(AutoDetails, DetectKeyChange) {
  Song song{.parts = {repeat_chords({}, {{60, 64, 67}}, bar_ticks, 16)}};
  EXPECT_EQ(NamedFeatures(song)["course.keeps_key"], 1);
  for (test::SongNote& note : song.parts[0].notes) note.pitch += note.start >= 12 * bar_ticks ? 2 : 0;
  const NamedFeatures transposed(song);
  EXPECT_EQ(transposed["course.lifts_key"], 1);
  EXPECT_FLOAT_EQ(transposed.get_fraction("passage.major_degree_3"), 1.0F / 3);
  EXPECT_FLOAT_EQ(transposed["course.height_at_end"], 1.5 * 3 / 4);  // Three notes plus the prior.
}

TEST(AutoDetails, MeasureMelodicIntervalsAndTiming) {
  const NamedFeatures song(Song{.parts = {repeat_chords({}, {{69}, {71}, {72}, {68}}, quarter)}});
  EXPECT_FLOAT_EQ(song.get_fraction("steps.up_2_then_up_1"), 1);
  EXPECT_FLOAT_EQ(song.get_fraction("steps.up_1_then_down_4"), 1);
  EXPECT_EQ(song["steps.up_1_then_up_1"], 0);
  EXPECT_NEAR(song.get_fraction("tune.gap_near_400_ms"), 60.0 / 160, 1e-5);
  EXPECT_NEAR(song.get_fraction("tune.gap_near_560_ms"), 100.0 / 160, 1e-5);
  EXPECT_NEAR(song.get_fraction("tune.held_near_110_percent"), 0.5, 1e-5);
  EXPECT_EQ(song["tune.pitch_near_70"], 1);
  EXPECT_EQ(song["bass.pitch_near_66"], 1);
  EXPECT_EQ(song["exact_lengths.single_lines_near_100"], 1);
}

TEST(AutoDetails, DetectGuitarDoublingBass) {
  const NamedFeatures song(Song{.parts = {repeat_chords({0, fingered_bass}, {{26}}, quarter),
                                          repeat_chords({1, distortion_guitar}, {{38, 45}}, quarter / 2)}});
  EXPECT_FLOAT_EQ(song.get_fraction("guitar.distorted_fifths"), 8);
  EXPECT_FLOAT_EQ(song.get_fraction("guitar.lowest_note_38"), 8);
  EXPECT_FLOAT_EQ(song.get_fraction("section.distorted_guitar_doubling_bass"), 4);
  EXPECT_FLOAT_EQ(song.get_fraction("section.distorted_guitar_apart_from_bass"), 4);
  EXPECT_EQ(song["section.distorted_guitar_moving"], 0);
  EXPECT_EQ(song["section.bass_doubling_bass"], 0);
}

TEST(AutoDetails, BackbeatPeriodIsIndependentOfNotatedTempo) {
  const auto extract_backbeat = [](int tempo, int gap) {
    return NamedFeatures(
        Song{.beats_per_minute = tempo, .parts = {repeat_chords({drum_part}, {{36}, {38}}, gap)}});
  };
  EXPECT_EQ(extract_backbeat(75, quarter)["strokes.backbeat_near_1600_ms"], 1);
  EXPECT_EQ(extract_backbeat(150, 2 * quarter)["strokes.backbeat_near_1600_ms"], 1);
  EXPECT_EQ(extract_backbeat(75, quarter)["strokes.length_near_100_percent"], 1);
}

TEST(AutoDetails, DrumSoloColumnsAreZeroForEnsembles) {
  Song song{.beats_per_minute = 75,
            .parts = {repeat_chords({drum_part}, {{36, 42}, {42}, {38, 42}, {42}}, quarter / 2)}};
  const NamedFeatures solo(song);
  EXPECT_EQ(solo["drum_solo.kick_on_3"], 1);
  EXPECT_EQ(solo["drum_solo.snare_on_2"], 1);
  EXPECT_EQ(solo["drum_solo.cymbal_on_1_1and_2_2and"], 1);
  EXPECT_EQ(solo["drum_solo.pedal_hat_rests_from_1"], 0);
  EXPECT_FLOAT_EQ(solo.get_fraction("drum_solo.closed_hat_near_400_ms"), 63.0F / 8);
  song.parts.push_back(repeat_chords({0, fingered_bass}, {{36}}, bar_ticks));
  const NamedFeatures ensemble(song);
  for (const std::string& column : get_auto_columns())
    EXPECT_TRUE(!column.starts_with("drum_solo.") || ensemble[column] == 0) << column;
}

TEST(AutoDetails, MeasureChannelVolume) {
  Score score = parse_midi(test::encode_smf(Song{.parts = {repeat_chords({}, {{60}, {62}}, quarter, 16)}}));
  EXPECT_EQ(NamedFeatures(score)["mix.volume_near_100"], 1);
  score.controls.push_back({Ticks(0), Controller::volume, 0, 30});
  EXPECT_EQ(NamedFeatures(score)["mix.volume_near_30"], 1);
  EXPECT_EQ(NamedFeatures(score)["course.fades_out"], 0);
  score.controls.push_back({score.notes.back().start, Controller::volume, 0, 5});
  EXPECT_FLOAT_EQ(NamedFeatures(score)["course.fades_out"], std::log(2.0F));
}

}  // namespace
}  // namespace genrekit::midi
