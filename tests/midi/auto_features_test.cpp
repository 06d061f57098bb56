#include "midi/auto_features.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/random.hpp"
#include "midi/io/reader.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

using test::compose_song;
using test::decode_hex;
using test::encode_smf;
using test::Song;
using enum test::SongStyle;

constexpr std::array styles{rock, jazz, dance, reggae, waltz};

Vector extract_from_bytes(const std::string& bytes) { return extract_auto_features(parse_midi(bytes)); }

float get_feature(const Song& song, std::string_view column) {
  return extract_from_bytes(encode_smf(song))
      .at(std::ranges::find(get_auto_columns(), column) - get_auto_columns().begin());
}

bool is_valid_vector(const Vector& values) {
  return values.size() == get_auto_columns().size() &&
         std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

Status get_extraction_status(const Song& song) {
  try {
    return is_valid_vector(extract_from_bytes(encode_smf(song))) ? Status::ok : Status::error;
  } catch (const NoPrediction& exception) {
    return exception.status();
  }
}

TEST(AutoFeatures, ColumnsAreUniqueAndReadable) {
  const std::vector<std::string>& columns = get_auto_columns();
  EXPECT_EQ(std::set(columns.begin(), columns.end()).size(), columns.size());
  for (const std::string& column : columns) {
    EXPECT_EQ(column.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_."), std::string::npos)
        << column;
    EXPECT_EQ(std::ranges::count(column, '.'), 1) << column;
  }
}

TEST(AutoFeatures, RequireThreeNotes) {
  EXPECT_EQ(get_extraction_status({}), Status::silent);
  for (const int channel : {0, 9}) {
    EXPECT_EQ(get_extraction_status({.parts = {{channel, 0, {{0, 6}, {6, 6}}}}}), Status::too_short);
    EXPECT_EQ(get_extraction_status({.parts = {{channel, 0, {{0, 6}, {6, 6}, {12, 6}}}}}), Status::ok);
  }
}

TEST(AutoFeatures, DetectCharacteristicsOfEachStyle) {
  EXPECT_EQ(get_feature(compose_song(rock, 1), "instrument.overdriven_guitar"), 1);
  EXPECT_EQ(get_feature(compose_song(rock, 1), "drums.backbeat"), 1);
  EXPECT_EQ(get_feature(compose_song(rock, 1), "voicing.power_chords"), 1);
  EXPECT_EQ(get_feature(compose_song(rock, 1), "bass.value_eighth"), 1);
  EXPECT_NEAR(get_feature(compose_song(rock, 1), "drums.kick_with_bass"), 3.0 / 8, 0.01);
  EXPECT_NEAR(get_feature(compose_song(rock, 1), "rhythm.swing"), 0.5, 0.01);
  EXPECT_NEAR(get_feature(compose_song(jazz, 1), "rhythm.swing"), 2.0 / 3, 0.01);
  EXPECT_EQ(get_feature(compose_song(jazz, 1), "drums.cymbal_swing"), 1);
  EXPECT_EQ(get_feature(compose_song(dance, 1), "drums.four_on_the_floor"), 1);
  EXPECT_EQ(get_feature(compose_song(dance, 1), "drums.kick_with_snare"), 0.5);
  EXPECT_EQ(get_feature(compose_song(reggae, 1), "drums.kick_on_two_and_four"), 1);
  EXPECT_EQ(get_feature(compose_song(reggae, 1), "chords.at_1"), 0);
  EXPECT_EQ(get_feature(compose_song(reggae, 1), "chords.at_1and"), 1);
  EXPECT_EQ(get_feature(compose_song(waltz, 1), "metre.triple"), 1);
  EXPECT_EQ(get_feature(compose_song(waltz, 1), "drums.presence"), 0);
}

TEST(AutoFeatures, DetectChordsOfCadence) {
  Song song{.parts = {{}}};
  int start = 0;
  for (const auto& chord :
       {std::array{50, 60, 65, 69}, {43, 59, 62, 65}, {48, 59, 64, 67}, {48, 60, 64, 67}}) {
    for (const int pitch : chord) song.parts[0].notes.push_back({start, 48, pitch});
    start += 48;
  }
  for (const char* quality : {"minor_7", "dominant_7", "major_7", "major"})
    EXPECT_EQ(get_feature(song, std::string("harmony.chord_") + quality), 0.5) << quality;
  EXPECT_EQ(get_feature(song, "harmony.minor_on_2"), 0.5);
  EXPECT_FLOAT_EQ(get_feature(song, "harmony.root_rises_by_fourth"), std::sqrt(2.0F / 3));
}

TEST(AutoFeatures, AreIndependentOfFileLayout) {
  Random random(1);
  for (const test::SongStyle style : styles) {
    Song song = compose_song(style, random.next());
    const Vector expected = extract_from_bytes(encode_smf(song));
    EXPECT_EQ(extract_from_bytes(encode_smf(song, {.format = 0})), expected);
    EXPECT_EQ(extract_from_bytes(encode_smf(song, {.division = 96})), expected);
    EXPECT_EQ(extract_from_bytes(encode_smf(song, {.division = 960})), expected);
    EXPECT_EQ(extract_from_bytes(test::wrap_in_rmid(encode_smf(song))), expected);
    random.shuffle(song.parts);
    EXPECT_EQ(extract_from_bytes(encode_smf(song)), expected);
  }
}

TEST(AutoFeatures, IgnoreSilenceBeforeAndAfter) {
  const std::string file = test::encode_song(rock, 2);
  const std::string eighty_minutes = test::encode_chunk("MTrk", decode_hex("82 99 A0 00 FF 2F 00"));
  EXPECT_EQ(extract_from_bytes(file + eighty_minutes), extract_from_bytes(file));
  Score late = parse_midi(file);
  for (Note& note : late.notes) note.start += late.resolution * 4 * 2'000'000;
  EXPECT_EQ(extract_auto_features(late), extract_from_bytes(file));
}

TEST(AutoFeatures, CorrectShiftedBarLines) {
  for (const int delay : {5, 12, 24, 79}) {
    Song song{.parts = {{0, 33}, {9, 0}}};
    for (int bar = 0; bar < 16; ++bar) song.parts[0].notes.push_back({96 * bar, 90, 36});
    for (int count = 0; count < 64; ++count)
      song.parts[1].notes.push_back({24 * count, 6, count % 2 == 0 ? 36 : 38});
    for (test::SongPart& part : song.parts) {
      for (test::SongNote& note : part.notes) note.start += delay;
    }
    EXPECT_EQ(get_feature(song, "drums.backbeat"), 1) << delay;
  }
}

TEST(AutoFeatures, CountLoopsAndGestures) {
  EXPECT_FLOAT_EQ(get_feature(compose_song(dance, 1), "loops.drums_distinct_bars"), std::log(2.0F));
  EXPECT_FLOAT_EQ(get_feature(compose_song(dance, 1), "loops.melody_distinct_bars"), std::log(17.0F));
  Score sparse = parse_midi(test::encode_song(rock, 1));
  const Vector unbent = extract_auto_features(sparse);
  Score dense = sparse;
  for (int tick = 0; tick < 400; ++tick) {
    dense.controls.push_back({Ticks(tick), Controller::bend, 2, tick});
    if (tick % 100 == 0) sparse.controls.push_back(dense.controls.back());
  }
  EXPECT_EQ(extract_auto_features(dense), extract_auto_features(sparse));
  EXPECT_NE(extract_auto_features(dense), unbent);
}

TEST(AutoFeatures, HandleHundredThousandNotes) {
  Score score;
  Random random(5);
  for (int index = 0; index < 100'000; ++index) {
    score.add_meter(Ticks(index), {3 + index % 2, 4});
    score.notes.push_back({.start = Ticks(index),
                           .length = Ticks(1'000'000),
                           .channel = static_cast<std::uint16_t>(random.uniform_index(channel_count)),
                           .pitch = static_cast<std::uint8_t>(random.uniform_index(128)),
                           .velocity = 64,
                           .program = static_cast<std::uint8_t>(random.uniform_index(128))});
  }
  EXPECT_TRUE(is_valid_vector(extract_auto_features(score)));
}

TEST(AutoFeatures, CorruptFilesGiveFiniteValuesOrError) {
  Random random(7);
  int extracted_count = 0;
  for (const test::SongStyle style : styles) {
    const std::string original = test::encode_song(style, 3);
    for (int trial = 0; trial < 300; ++trial) {
      std::string bytes = trial % 5 == 0 ? test::wrap_in_rmid(original) : original;
      for (std::size_t edits = random.uniform_index(30); edits > 0; --edits) {
        const std::size_t offset = random.uniform_index(random.uniform_index(20) == 0 ? 60 : bytes.size());
        bytes.replace(offset, random.uniform_index(3), random.uniform_index(3),
                      static_cast<char>(random.uniform_index(256)));
      }
      if (trial % 3 == 0) bytes.resize(random.uniform_index(bytes.size()));
      try {
        EXPECT_TRUE(is_valid_vector(extract_from_bytes(bytes))) << trial;
        ++extracted_count;
      } catch (const Error& error) {
        EXPECT_EQ(std::string_view(error.what()).find('\n'), std::string_view::npos);
      }
    }
  }
  EXPECT_GT(extracted_count, 1200);
}

TEST(AutoFeatures, TruncatedFileKeepsPrecedingNotes) {
  const std::string file = encode_smf(compose_song(waltz, 1), {.format = 0});
  std::size_t notes = 0;
  for (std::size_t size = 22; size <= file.size(); ++size) {
    const Score score = parse_midi(file.substr(0, size));
    EXPECT_TRUE(score.notes.size() == notes || score.notes.size() == notes + 1) << size;
    EXPECT_EQ(score.repairs.empty(), size == file.size()) << size;
    notes = score.notes.size();
  }
  EXPECT_EQ(notes, parse_midi(file).notes.size());
}

}  // namespace
}  // namespace genrekit::midi
