#include "midi/patterns/discovery.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "midi/io/reader.hpp"
#include "midi/patterns/occurrences.hpp"
#include "support/smf.hpp"

namespace genrekit::midi::patterns {
namespace {

constexpr int bar = 4 * test::Song::resolution;
constexpr P2Settings exact_fours{.length = 4, .offset = 1, .similarity = 1};

/// Appends four notes from `start`, with distinct steps.
void add_motif(test::SongPart& part, int start, int pitch) {
  for (const auto& [time, interval] : {std::pair(0, 0), {24, 3}, {32, 10}, {40, 12}})
    part.notes.push_back({start + time, 4, pitch + interval});
}

Score make_score(const std::vector<test::SongPart>& parts) {
  return parse_midi(test::encode_smf(test::Song{.parts = parts}));
}

Tokens discover_tokens(const Score& score, const DiscoverySettings& settings) {
  return count_patterns(discover_patterns(score, settings));
}

Status get_discovery_status(const Score& score, const DiscoverySettings& settings) {
  try {
    discover_patterns(score, settings);
    return Status::ok;
  } catch (const NoPrediction& exception) {
    return exception.status();
  }
}

/// Returns a score of `count` consecutive sixteenths.
Score make_sixteenth_run(std::size_t count, const std::function<std::size_t(std::size_t)>& pitch) {
  Score score;
  for (std::size_t i = 0; i < count; ++i) {
    score.notes.push_back({.start = Ticks(120 * static_cast<std::int64_t>(i)),
                           .length = Ticks(60),
                           .pitch = static_cast<std::uint8_t>(pitch(i)),
                           .velocity = 90});
  }
  return score;
}

TEST(Patterns, KeysDoNotChangeWithTranspositionTempoOrResolution) {
  Random random(5);
  for (const Preset& preset : get_presets()) {
    for (const TrackMode tracks : {TrackMode::merged, TrackMode::separate}) {
      test::Song song =
          test::compose_song(static_cast<test::SongStyle>(random.uniform_index(5)), random.next());
      for (test::SongPart& part : song.parts) {
        for (test::SongNote& note : part.notes) note.start += random.uniform_index(8) == 0 ? 1 : 0;
      }
      const DiscoverySettings settings{preset.algorithm, {tracks}};
      const Tokens expected = discover_tokens(parse_midi(test::encode_smf(song)), settings);

      song.beats_per_minute = 40 + static_cast<int>(random.uniform_index(200));
      const int semitones = 1 + static_cast<int>(random.uniform_index(11));
      for (test::SongPart& part : song.parts) {
        for (test::SongNote& note : part.notes) note.pitch += part.channel == drum_channel ? 0 : semitones;
      }
      const test::SmfHeader header{
          .format = static_cast<int>(random.uniform_index(2)),
          .division = test::Song::resolution * static_cast<int>(1 + random.uniform_index(40))};
      EXPECT_EQ(discover_tokens(parse_midi(test::encode_smf(song, header)), settings), expected)
          << preset.name;
    }
  }
}

TEST(Patterns, CountsEveryOccurrenceOfMotif) {
  test::SongPart part;
  add_motif(part, 0, 60);
  add_motif(part, 2 * bar - 1, 65);  // Played early.
  add_motif(part, 7 * bar + 36, 53);
  const Score score = make_score({part});
  for (const Algorithm& algorithm : {Algorithm(exact_fours), get_presets().front().algorithm}) {
    const Discovery discovery = discover_patterns(score, {algorithm});
    ASSERT_EQ(discovery.patterns.size(), 1);
    EXPECT_EQ(count_patterns(discovery).counts, Vector{3});
    const LocatedPattern motif = locate_token(score, discovery, discovery.patterns[0].token).at(0);
    EXPECT_EQ(format_pattern_key(motif.key), "(0|0)(6|3)(8|10)(10|12)");
    EXPECT_EQ(format_note_names(motif), "C4 D#4 A#4 C5");
    ASSERT_EQ(motif.occurrences.size(), 3);
    EXPECT_EQ(motif.occurrences[1].position.bar, 2);
    EXPECT_EQ(motif.occurrences[2].position.offset, Beats(1.5));
    EXPECT_EQ(motif.occurrences[2].origin, Beats(29.5));
    EXPECT_EQ(motif.occurrences[2].transposition, -7);
    EXPECT_EQ(motif.occurrences[2].tracks, std::vector<std::uint16_t>{1});
  }
}

TEST(Patterns, DrumsAreNeitherTransposedNorMixedWithPitches) {
  test::SongPart drums{.channel = drum_channel};
  test::SongPart tune;
  add_motif(drums, 0, 36);
  add_motif(drums, bar, 37);
  add_motif(tune, 2 * bar, 36);
  for (const Algorithm& algorithm : {Algorithm(exact_fours), get_presets().front().algorithm})
    EXPECT_EQ(get_discovery_status(make_score({drums, tune}), {algorithm}), Status::not_applicable);

  add_motif(drums, 3 * bar, 36);
  const Discovery discovery = discover_patterns(make_score({drums, tune}), {exact_fours});
  ASSERT_EQ(discovery.patterns.size(), 1);
  EXPECT_EQ(format_pattern_key(discovery.get_key(discovery.patterns[0])), "drums (0|36)(6|39)(8|46)(10|48)");
}

TEST(Patterns, SeparateTracksShareNoOccurrence) {
  test::SongPart call;
  test::SongPart answer{.channel = 1};
  add_motif(call, 0, 60);
  add_motif(answer, bar, 67);
  EXPECT_EQ(get_discovery_status(make_score({call, answer}), {exact_fours, {TrackMode::merged}}), Status::ok);
  EXPECT_EQ(get_discovery_status(make_score({call, answer}), {exact_fours, {TrackMode::separate}}),
            Status::not_applicable);
}

TEST(Patterns, EmptyScoreIsNotApplicable) {
  for (const Preset& preset : get_presets())
    EXPECT_EQ(get_discovery_status({}, {preset.algorithm}), Status::not_applicable);
}

TEST(Patterns, OccurrencesSumToTokenCount) {
  const Score score = parse_midi(test::encode_song(test::SongStyle::jazz, 1));
  const Discovery discovery = discover_patterns(score, {.parts = {TrackMode::separate}});
  const Tokens tokens = count_patterns(discovery);
  for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
    float found = 0;
    for (const LocatedPattern& pattern : locate_token(score, discovery, tokens.keys[i]))
      found += static_cast<float>(pattern.occurrences.size());
    ASSERT_EQ(found, tokens.counts[i]);
  }
}

TEST(Patterns, MotifOutranksRepeatedNoteAndRotations) {
  test::SongPart part;
  for (int i = 0; i < 5; ++i) add_motif(part, i * bar, 60);
  for (int i = 0; i < 20; ++i) part.notes.push_back({10 * bar + 12 * i, 4, 30});
  const Discovery discovery = discover_patterns(make_score({part}), {exact_fours});
  const auto ranked = rank_patterns(discovery, 100);
  ASSERT_EQ(ranked.size(), discovery.patterns.size());
  EXPECT_EQ(format_pattern_key(discovery.get_key(*ranked[0])), "(0|0)(6|3)(8|10)(10|12)");
  EXPECT_EQ(format_pattern_key(discovery.get_key(*ranked[1])), "(0|0)(3|0)(6|0)(9|0)");
}

TEST(Patterns, ResultsDoNotDependOnThreads) {
  Random random(6);
  const Score score = make_sixteenth_run(4'400, [&](std::size_t) { return 60 + random.uniform_index(8); });
  for (const Algorithm& algorithm :
       {Algorithm(P2Settings{.length = 8, .offset = 1}), get_presets().front().algorithm}) {
    Tokens single_threaded;
    run_with_threads(1, [&] { single_threaded = discover_tokens(score, {algorithm}); });
    run_with_threads(3, [&] { EXPECT_EQ(discover_tokens(score, {algorithm}), single_threaded); });
  }
}

TEST(Patterns, HandlesHundredThousandNotes) {
  const Tokens tokens =
      discover_tokens(make_sixteenth_run(100'000, [](std::size_t i) { return 60 + i % 3; }), {exact_fours});
  EXPECT_EQ(std::ranges::max(tokens.counts), 33'333);
}

TEST(Patterns, RejectsScoresAboveLimits) {
  Score score = make_sixteenth_run(max_search_notes + 1, [](std::size_t) { return 60; });
  EXPECT_THAT([&] { split_into_parts(score, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("has 200001 notes")));
  score.notes.pop_back();
  EXPECT_NO_THROW(split_into_parts(score, {}));
  score.notes.back().start = Ticks(std::int64_t{1} << 40U);
  EXPECT_THAT([&] { split_into_parts(score, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("after the pattern search limit")));
}

}  // namespace
}  // namespace genrekit::midi::patterns
