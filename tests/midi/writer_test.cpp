#include "midi/io/writer.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "core/random.hpp"
#include "midi/io/reader.hpp"
#include "midi/order.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

Score make_random_score(std::uint64_t seed) {
  Random random(seed);
  const auto draw_byte = [&](std::size_t bound) {
    return static_cast<std::uint8_t>(random.uniform_index(bound));
  };
  const auto draw_ticks = [&](std::size_t bound) {
    return Ticks(static_cast<std::int64_t>(random.uniform_index(bound)));
  };
  Score score;
  score.resolution = Ticks(1) + draw_ticks(2000);
  score.track_count = 1 + random.uniform_index(4);
  Ticks now;
  for (int count = 0; count < 100; ++count) {
    now += Ticks(1) + draw_ticks(random.uniform_index(50) == 0 ? 1ULL << 30U : 300);
    const auto channel = static_cast<std::uint16_t>(random.uniform_index(channel_count) % 40);
    Note note{
        now, {}, draw_byte(score.track_count), channel, 0, 0, draw_byte(128), random.uniform_index(4) == 0};
    for (int voice = draw_byte(3); voice >= 0; --voice) {
      note.pitch = static_cast<std::uint8_t>(count + voice);
      note.length = Ticks(voice == 0 ? 200 : 0);
      note.velocity = 1 + draw_byte(127);
      score.notes.push_back(note);
    }
    if (random.uniform_index(9) == 0) score.add_tempo(now, Seconds((1 + draw_byte(200)) * 10'000 / 1e6));
    if (random.uniform_index(9) == 0) score.add_meter(now, {1 + draw_byte(12), 1 << draw_byte(5)});
    if (random.uniform_index(9) == 0)
      score.controls.push_back({now, Controller::bend, channel, 64 * draw_byte(256) - 8192});
    if (random.uniform_index(9) == 0)
      score.controls.push_back({now, Controller::pedal, channel, draw_byte(128)});
    if (random.uniform_index(9) == 0)
      score.controls.push_back({now, Controller::pressure, channel, draw_byte(128)});
  }
  sort_notes(score.notes);
  return score;
}

TEST(Writer, RandomScoresRoundTrip) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Score score = make_random_score(seed);
    EXPECT_EQ(parse_midi(write_midi(score)), score) << seed;
  }
}

TEST(Writer, SongsAndEmptyScoresRoundTrip) {
  const Score song = parse_midi(test::encode_song(test::SongStyle::jazz, 1));
  EXPECT_EQ(parse_midi(write_midi(song)), song);
  EXPECT_EQ(parse_midi(write_midi(Score{})), Score{});
}

TEST(Order, AgreesWithAComparisonSort) {
  Random random(3);
  for (unsigned bits = 0; bits < 50; ++bits) {
    std::vector<Note> notes(200);
    for (Note& note : notes) {
      note.start = Ticks(static_cast<std::int64_t>(random.uniform_index(1ULL << bits) << bits % 5));
      note.length = Ticks(static_cast<std::int64_t>(random.uniform_index(3)));
      note.channel = static_cast<std::uint16_t>(random.uniform_index(3));
      note.pitch = static_cast<std::uint8_t>(random.uniform_index(9));
    }
    std::vector<Note> expected = notes;
    std::ranges::sort(expected, {}, [](const Note& note) {
      return std::tuple(note.start, note.channel, note.pitch, note.length);
    });
    sort_notes(notes);
    EXPECT_EQ(notes, expected) << bits;
  }
}

}  // namespace
}  // namespace genrekit::midi
