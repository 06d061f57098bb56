#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/random.hpp"
#include "midi/io/reader.hpp"
#include "midi/onsets.hpp"
#include "midi/order.hpp"
#include "midi/two_step/features.hpp"
#include "support/smf.hpp"

namespace genrekit::midi {
namespace {

using Series = std::vector<std::uint8_t>;

bool templates_match(const Series& series, std::size_t i, std::size_t j, std::size_t length) {
  for (std::size_t k = 0; k < length; ++k) {
    if (std::abs(series[i + k] - series[j + k]) > 3) return false;
  }
  return true;
}

double compute_reference_phi(const Series& series, std::size_t length) {
  const std::size_t count = series.size() - length + 1;
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    double matches = 0;
    for (std::size_t j = 0; j < count; ++j) matches += templates_match(series, i, j, length) ? 1 : 0;
    sum += std::log(matches / count);
  }
  return sum / count;
}

double compute_reference_sample_entropy(const Series& series) {
  double all = 0;
  double pair_matches = 0;
  double triple_matches = 0;
  for (std::size_t i = 0; i + 2 < series.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      ++all;
      pair_matches += templates_match(series, i, j, 2) ? 1 : 0;
      triple_matches += templates_match(series, i, j, 3) ? 1 : 0;
    }
  }
  return std::log(triple_matches > 0 ? pair_matches / triple_matches : all);
}

TEST(PitchEntropies, MatchReferenceOnRandomSeries) {
  Random random(1);
  for (const std::size_t range : {1, 5, 12, 40, 128}) {
    for (const std::size_t length : {4, 5, 17, 200}) {
      Series series(length);
      const std::size_t lowest = random.uniform_index(129 - range);
      for (std::uint8_t& pitch : series) pitch = lowest + random.uniform_index(range);
      const PitchEntropies actual = compute_pitch_entropies(series);
      EXPECT_NEAR(actual.approximate, compute_reference_phi(series, 2) - compute_reference_phi(series, 3),
                  1e-9);
      EXPECT_NEAR(actual.sample, compute_reference_sample_entropy(series), 1e-9);
    }
  }
}

TEST(PitchEntropies, AreZeroForPeriodicSeries) {
  Series series;
  for (int i = 0; i < 300; ++i) series.insert(series.end(), {0, 60, 127});
  EXPECT_NEAR(compute_pitch_entropies(series).approximate, 0, 1e-4);
  EXPECT_EQ(compute_pitch_entropies(series).sample, 0);
}

/// Returns a score in which each chord lasts one beat.
Score make_chord_score(const std::vector<Series>& all) {
  Score score;
  Ticks start;
  for (const Series& chord : all) {
    for (const std::uint8_t pitch : chord)
      score.notes.push_back({.start = start, .length = score.resolution, .pitch = pitch, .velocity = 80});
    start += score.resolution;
  }
  sort_notes(score.notes);
  return score;
}

using NamedValues = std::map<std::string, float>;

/// Returns the non-zero columns of `group`.
NamedValues select_group(const Vector& values, std::string_view group) {
  NamedValues named;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = get_two_step_columns().at(i);
    if (name.starts_with(group) && values[i] != 0) named[name.substr(group.size() + 1)] = values[i];
  }
  return named;
}

TEST(TwoStepFeatures, MeasureACadence) {
  Score score = make_chord_score({{12, 64, 67}, {53, 60, 69}, {55, 62, 71}, {60, 64, 120}});
  score.notes.back().length = Ticks(1440);
  score.notes.push_back(
      {.start = Ticks(2000), .length = Ticks(10), .pitch = 36, .velocity = 80, .drum = true});
  const Vector values = extract_two_step_features(score);
  ASSERT_EQ(values.size(), 104U);
  EXPECT_EQ(select_group(values, "pitch"), (NamedValues{{"C1", 1},
                                                        {"F3", 1},
                                                        {"G3", 1},
                                                        {"C4", 2},
                                                        {"D4", 1},
                                                        {"E4", 2},
                                                        {"G4", 1},
                                                        {"A4", 1},
                                                        {"B4", 1},
                                                        {"C7", 1},
                                                        {"highest", 120},
                                                        {"lowest", 12}}));
  EXPECT_EQ(select_group(values, "interval"), (NamedValues{{"major_second", 2}, {"minor_second", 1}}));
  EXPECT_EQ(select_group(values, "chord"), (NamedValues{{"I", 2}, {"IV", 1}, {"V", 1}}));
  EXPECT_EQ(select_group(values, "rhythm"),
            (NamedValues{{"shortest", 1}, {"longest", 3}, {"mean", 14.0F / 12}}));
  EXPECT_EQ(select_group(extract_two_step_features(score, FrequencyMode::fractions), "chord"),
            (NamedValues{{"I", 0.5}, {"IV", 0.25}, {"V", 0.25}}));
}

TEST(TwoStepFeatures, TriadsIncludeSustainedNotesAndLeadingTone) {
  // In A minor: a held A and C under an F, then E, G sharp and B.
  Score score = make_chord_score({{57, 60}, {65}, {52, 56, 59}});
  score.notes[0].length = score.notes[1].length = Ticks(960);
  EXPECT_EQ(count_triads(score, select_pitched_notes(score.notes), {.tonic = 9, .mode = Mode::minor}),
            (std::array<float, 7>{1, 0, 0, 0, 1, 1, 0}));
}

TEST(TwoStepFeatures, IgnoreResolution) {
  const test::Song song = test::compose_song(test::SongStyle::reggae, 2);
  const Vector fine = extract_two_step_features(parse_midi(test::encode_smf(song)));
  const Vector coarse = extract_two_step_features(parse_midi(test::encode_smf(song, {.division = 96})));
  for (std::size_t i = 0; i < fine.size(); ++i)
    EXPECT_FLOAT_EQ(coarse[i], fine[i]) << get_two_step_columns()[i];
}

TEST(TwoStepFeatures, ReportStatusForUnusableScores) {
  const auto get_two_step_status = [](const Score& score) {
    try {
      extract_two_step_features(score);
    } catch (const NoPrediction& exception) {
      return exception.status();
    }
    return Status::ok;
  };
  Score score = make_chord_score({{60}, {62}, {64}});
  EXPECT_EQ(get_two_step_status({}), Status::silent);
  EXPECT_EQ(get_two_step_status(score), Status::too_short);
  for (Note& note : score.notes) note.drum = true;
  EXPECT_EQ(get_two_step_status(score), Status::not_applicable);
}

}  // namespace
}  // namespace genrekit::midi
