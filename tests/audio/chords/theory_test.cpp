// Tests of chord names, key estimation and chord statistics.

#include <gtest/gtest.h>

#include <algorithm>

#include "audio/chords/chord.hpp"
#include "audio/chords/recognize.hpp"

namespace genrekit::audio {
namespace {

using enum Quality;

/// Returns a sheet with two seconds of each chord, transposed up by `semitones`.
ChordSheet make_chord_sheet(const std::vector<Chord>& chords, std::size_t semitones = 0) {
  ChordSheet sheet;
  for (Chord chord : chords) {
    chord.root = (chord.root + semitones) % 12;
    const Seconds start(2.0 * sheet.chords.size());
    sheet.chords.push_back({start, start + Seconds(2), chord});
  }
  sheet.key = estimate_key(sheet.chords);
  return sheet;
}

TEST(ChordTheory, SpellingDependsOnKey) {
  EXPECT_EQ(format_harte_label(Chord{8, min7}, {4}), "G#:min7");
  EXPECT_EQ(format_harte_label(Chord{8, maj, 4}, {3}), "Ab:maj/3");
  EXPECT_EQ(format_harte_label(Chord{1, dim}, {2, Mode::minor}), "C#:dim");
  EXPECT_EQ(format_harte_label(Chord{6, min}, {2, Mode::minor}), "F#:min");
  EXPECT_EQ(format_harte_label(std::nullopt, {}), "N");
  EXPECT_EQ(format_chord_symbol(Chord{4, maj, 4}, {0}), "E/G#");
  EXPECT_EQ(format_chord_symbol(Chord{0, seventh, 10}, {5}), "C7/Bb");
  EXPECT_EQ(format_chord_symbol(Chord{11, hdim7}, {0}), "Bm7b5");
  EXPECT_EQ(format_key(Key{1, Mode::major}), "Db major");
  EXPECT_EQ(format_key(Key{1, Mode::minor}), "C# minor");
}

TEST(ChordTheory, EveryLabelEncodesItsRoot) {
  for (std::size_t index = 0; index < 24 * 12 * qualities.size(); ++index) {
    const Chord chord{index / 24 % 12, static_cast<Quality>(index / 24 / 12)};
    const std::string text = format_harte_label(chord, {index % 12, static_cast<Mode>(index / 12 % 2)});
    EXPECT_EQ(std::string_view("C D EF G A B").find(text[0]) + (text[1] == '#') - (text[1] == 'b'),
              chord.root)
        << text;
  }
}

TEST(ChordTheory, EstimatesKey) {
  EXPECT_EQ(make_chord_sheet({{2, min7}, {7, seventh}, {0, maj7}}).key, (Key{0, Mode::major}));
  EXPECT_EQ(make_chord_sheet({{9, min}, {2, min}, {4, seventh}, {9, min}}).key, (Key{9, Mode::minor}));
  EXPECT_EQ(make_chord_sheet({{4, seventh}, {9, seventh}, {4, seventh}, {11, seventh}}).key,
            (Key{4, Mode::major}));
  EXPECT_EQ(make_chord_sheet({{3, aug}}).key, (Key{3, Mode::major}));
  EXPECT_FALSE(make_chord_sheet({}).key);
}

TEST(ChordTheory, StatisticsHaveKnownValuesInAnyKey) {
  const std::vector<Chord> chords{{0, maj}, {0, maj, 4}, {2, min7}, {7, seventh}, {2, min}};
  const Vector values = extract_chord_statistics(make_chord_sheet(chords));
  ASSERT_EQ(values.size(), get_chord_columns().size());
  const auto get_feature = [&](const char* column) {
    return values.at(std::ranges::find(get_chord_columns(), column) - get_chord_columns().begin());
  };
  EXPECT_FLOAT_EQ(get_feature("chord_type.maj"), 0.4F);
  EXPECT_FLOAT_EQ(get_feature("chord_type.inverted"), 0.2F);
  EXPECT_FLOAT_EQ(get_feature("chord_degree.minor_on_2"), 0.4F);
  EXPECT_FLOAT_EQ(get_feature("chord_degree.major_on_5"), 0.2F);
  EXPECT_FLOAT_EQ(get_feature("root_move.up_4"), 0.25F);
  EXPECT_FLOAT_EQ(get_feature("root_move.back"), 0.25F);
  EXPECT_FLOAT_EQ(get_feature("chord_change.roots_a_second"), 0.3F);
  for (std::size_t semitones = 1; semitones < 12; ++semitones)
    EXPECT_EQ(extract_chord_statistics(make_chord_sheet(chords, semitones)), values);
}

TEST(ChordTheory, TiedKeysDoNotDependOnTransposition) {
  const std::vector<Chord> chords{{0, maj}, {7, maj}};
  for (std::size_t semitones = 0; semitones < 12; ++semitones)
    EXPECT_EQ(make_chord_sheet(chords, semitones).key, Key{semitones});
}

TEST(ChordTheory, NoChordsGiveZeros) {
  Vector expected(get_chord_columns().size());
  expected.front() = 1;
  EXPECT_EQ(extract_chord_statistics({.chords = {{Seconds(0), Seconds(5), std::nullopt}}}), expected);
}

}  // namespace
}  // namespace genrekit::audio
