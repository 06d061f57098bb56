#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "midi/io/reader.hpp"
#include "midi/io/writer.hpp"
#include "midi/order.hpp"
#include "midi/rhythm/drum_generator.hpp"
#include "midi/rhythm/markov_chain.hpp"
#include "midi/rhythm/network.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

constexpr std::uint8_t kick = 36;
constexpr std::uint8_t snare = 38;
constexpr std::uint8_t hat = 42;

struct Hit {
  std::int64_t tick = 0;  ///< At 480 ticks per quarter.
  std::uint8_t key = hat;
  std::uint8_t velocity = 80;
};

Score make_drum_score(const std::vector<Hit>& hits) {
  Score score;
  for (const Hit& hit : hits) {
    score.notes.push_back({.start = Ticks(hit.tick),
                           .length = Ticks(5),
                           .channel = drum_channel,
                           .pitch = hit.key,
                           .velocity = hit.velocity,
                           .drum = true});
  }
  sort_notes(score.notes);
  return score;
}

using Counts = std::map<std::string, float>;

Counts name_transitions(const Tokens& tokens) {
  Counts counts;
  for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
    std::string name;
    for (std::uint64_t path = tokens.keys[i]; path > 0; path >>= rhythm_state_bits)
      name.insert(
          0, get_rhythm_state_names().at(path % (1U << rhythm_state_bits) - 1) + (name.empty() ? "" : " "));
    counts[name] = tokens.counts[i];
  }
  return counts;
}

Score make_styled_score(test::SongStyle style, std::uint64_t seed = 0) {
  return parse_midi(test::encode_song(style, seed));
}

TEST(RhythmValues, AscendAndQuantizeToThemselves) {
  for (std::size_t i = 0; i < rhythm_value_count; ++i) {
    EXPECT_EQ(find_nearest_rhythm_value(get_rhythm_values()[i].length() * 1.04), i);
    EXPECT_EQ(find_nearest_rhythm_value(get_rhythm_values()[i].length() * 0.96), i);
  }
  EXPECT_EQ(get_rhythm_values()[find_nearest_rhythm_value(Beats(0.75))].name(), "dotted_eighth");
  EXPECT_EQ(get_rhythm_values()[find_nearest_rhythm_value(Beats(0.001))].name(), "triplet_thirty_second");
  EXPECT_EQ(get_rhythm_values()[find_nearest_rhythm_value(Beats(1000))].name(), "breve");
}

TEST(RhythmChain, UsesIntervalsBetweenMergedStrokes) {
  Score score = make_drum_score({{0, kick}, {12}, {480}, {725}, {960}, {1280}, {1440}});
  score.notes.push_back({.start = Ticks(100), .length = Ticks(50), .pitch = 60, .velocity = 90});
  sort_notes(score.notes);
  EXPECT_EQ(name_transitions(count_rhythm_transitions(score)),
            (Counts{{"quarter eighth", 1},
                    {"eighth eighth", 1},
                    {"eighth triplet_quarter", 1},
                    {"triplet_quarter triplet_eighth", 1}}));
}

TEST(RhythmChain, SupportsHigherOrderIntensityAndInstruments) {
  const Score score = make_drum_score({{0, kick, 120}, {0}, {480, hat, 50}, {720, snare}, {960, hat, 70}});
  EXPECT_EQ(name_transitions(count_rhythm_transitions(score, {.order = 2})),
            (Counts{{"quarter eighth eighth", 1}}));
  EXPECT_EQ(name_transitions(count_rhythm_transitions(score, {.intensity = true})),
            (Counts{{"quarter.accented eighth.soft", 1}, {"eighth.soft eighth.even", 1}}));
  EXPECT_EQ(name_transitions(count_rhythm_transitions(score, {.instruments = true})),
            (Counts{{"quarter.kick eighth.cymbal", 1}, {"eighth.cymbal eighth.snare", 1}}));
}

TEST(RhythmChain, IgnoresResolutionAndTempo) {
  test::Song song = test::compose_song(test::SongStyle::jazz, 1);
  const Tokens expected = count_rhythm_transitions(parse_midi(test::encode_smf(song)));
  song.beats_per_minute = 61;
  EXPECT_EQ(count_rhythm_transitions(parse_midi(test::encode_smf(song, {.division = 96}))), expected);
}

TEST(RhythmChain, DoesNotApplyWithoutADrumRhythm) {
  for (const Score& score : {make_styled_score(test::SongStyle::waltz), make_drum_score({{0}, {480}})}) {
    try {
      count_rhythm_transitions(score);
      ADD_FAILURE() << "expected NoAnswer, but transitions were returned";
    } catch (const NoPrediction& exception) {
      EXPECT_EQ(exception.status(), Status::not_applicable);
    }
  }
}

TEST(RhythmNetwork, ComputesNodeStatistics) {
  // Eighth, eighth, quarter, half, eighth, quarter.
  RhythmNetwork network;
  network.add(count_rhythm_transitions(make_drum_score({{0}, {240}, {480}, {960}, {1920}, {2160}, {2640}})));
  const RhythmNode eighth = network.get_nodes().at(0);
  EXPECT_EQ(get_rhythm_values()[eighth.value].name(), "eighth");
  EXPECT_EQ(std::tuple(eighth.in_degree, eighth.out_degree, eighth.in_strength, eighth.out_strength),
            std::tuple(2U, 2U, 2U, 3U));
  EXPECT_EQ(eighth.clustering, 0.5);
  EXPECT_DOUBLE_EQ(network.get_links().front().probability, 2.0 / 3);
  network.drop_links_below(0.3);
  EXPECT_EQ(network.get_links().size(), 1U);
  EXPECT_EQ(network.get_nodes().size(), 2U);
}

TEST(DrumGenerator, UsesOnlyObservedHitsAtEachPosition) {
  const auto collect_hits = [](const Score& score) {
    std::set<std::pair<double, int>> all;
    for (const Note& note : score.notes) {
      if (note.drum) all.emplace(score.get_bar_position(note.start).offset.value, note.pitch);
    }
    return all;
  };
  const Score rock = make_styled_score(test::SongStyle::rock);
  const Score generated = parse_midi(write_midi(generate_drums({build_drum_graph(rock)}, {.bars = 8})));
  EXPECT_TRUE(std::ranges::includes(collect_hits(rock), collect_hits(generated)));
  EXPECT_GE(collect_hits(generated).size(), 10U);
  EXPECT_EQ(generated.get_bar_position(generated.notes.back().start).bar, 7);
  EXPECT_EQ(generated.tempos, rock.tempos);
  EXPECT_NE(std::ranges::min(generated.notes, {}, &Note::velocity).velocity,
            std::ranges::max(generated.notes, {}, &Note::velocity).velocity);
}

TEST(DrumGenerator, IsDeterministicForSeed) {
  const std::vector<DrumGraph> pieces{build_drum_graph(make_styled_score(test::SongStyle::rock)),
                                      build_drum_graph(make_styled_score(test::SongStyle::reggae)),
                                      build_drum_graph(make_styled_score(test::SongStyle::jazz))};
  EXPECT_EQ(generate_drums(pieces, {.seed = 1}), generate_drums(pieces, {.seed = 1}));
  std::set<std::string> distinct;
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    distinct.insert(write_midi(generate_drums(pieces, {.seed = seed})));
  EXPECT_GE(distinct.size(), 3U);
}

TEST(DrumGenerator, PreservesMeterAndHandlesSingleStroke) {
  Score score = make_drum_score({{480, snare}});
  score.add_meter(Ticks(0), {7, 8});
  const Score generated = generate_drums({build_drum_graph(score), DrumGraph{}}, {.bars = 5});
  EXPECT_EQ(generated.meters, score.meters);
  ASSERT_EQ(generated.notes.size(), 5U);
  EXPECT_EQ(generated.get_bar_position(generated.notes.back().start).offset, Beats(1));
  EXPECT_THAT([&] { generate_drums({build_drum_graph(make_drum_score({{0, 1}}))}, {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("has a General MIDI drum note")));
}

}  // namespace
}  // namespace genrekit::midi
