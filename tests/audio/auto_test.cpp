#include <cmath>
#include <numbers>
#include <set>

#include "audio/auto/analysis.hpp"
#include "audio/fixtures.hpp"
#include "core/random.hpp"

namespace genrekit::audio {
namespace {

float get_feature(const Vector& features, const std::string& name) {
  return features.at(std::ranges::find(get_auto_columns(), name) - get_auto_columns().begin());
}

/// Returns seven seconds of `wave(seconds)`.
test::Waveform sample_waveform(const std::function<double(double)>& wave) {
  test::Waveform sound{Vector(7 * 22050)};
  for (std::size_t i = 0; i < sound.samples.size(); ++i)
    sound.samples[i] = 0.2 * wave(i / sound.sample_rate.value);
  return sound;
}

double evaluate_sine(double cycles) { return std::sin(2 * std::numbers::pi * cycles); }

Vector extract_chord(double root_hertz, int third) {
  return extract_features(sample_waveform([&](double time) {
    const double cycles = root_hertz * time;
    return evaluate_sine(cycles) + evaluate_sine(cycles * std::exp2(third / 12.0)) +
           evaluate_sine(cycles * std::exp2(7 / 12.0));
  }));
}

/// Returns the features of noise bursts on each beat and at the fraction `offbeat` of it.
Vector extract_click_track(double bpm, double offbeat) {
  Random random(1);
  return extract_features(sample_waveform([&](double time) {
    const double phase = std::fmod(time * bpm / 60, 1);
    const double level = phase < offbeat ? std::exp(-30 * phase) : 0.3 * std::exp(-30 * (phase - offbeat));
    return (level + 0.02) * random.normal();
  }));
}

TEST(AutoFeatures, ColumnsAreUniqueAndWellNamed) {
  const auto& names = get_auto_columns();
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), extract_features(get_test_song()).size());
  for (const std::string& name : names) {
    EXPECT_EQ(std::ranges::count(name, '.'), 1) << name;
    EXPECT_EQ(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_."), name.npos) << name;
  }
}

TEST(AutoFeatures, NearestExampleHasSameStyle) {
  std::vector<Vector> examples;
  examples.reserve(test::all_styles.size());
  for (const test::Style style : test::all_styles)
    examples.push_back(extract_features(test::synthesize_music(style, 1, Seconds(7))));
  for (std::size_t style_index = 0; style_index < examples.size(); ++style_index) {
    const Vector query =
        extract_features(test::synthesize_music(test::all_styles[style_index], 2, Seconds(7)));
    for (std::size_t other = 0; other < examples.size(); ++other) {
      if (other == style_index) continue;
      EXPECT_GT(compute_feature_distance(query, examples[other]),
                std::max(1.0, compute_feature_distance(query, examples[style_index])))
          << style_index << other;
    }
  }
}

TEST(AutoFeatures, AreGainInvariant) {
  for (const float gain : {0.01F, 1e9F}) {
    test::Waveform scaled = get_test_song();
    for (float& value : scaled.samples) value *= gain;
    EXPECT_LT(compute_feature_distance(extract_features(scaled), extract_features(get_test_song())), 0.01)
        << gain;
  }
}

TEST(AutoFeatures, IgnoreLeadingAndTrailingSilence) {
  const test::Waveform original = test::synthesize_music(test::Style::swing, 1, Seconds(7));
  test::Waveform padded = original;
  padded.samples.insert(padded.samples.begin(), 77'777, 0);
  padded.samples.insert(padded.samples.end(), 200'000, 0);
  EXPECT_EQ(extract_features(padded), extract_features(original));
}

TEST(AutoFeatures, IgnoreFrequenciesAboveMelRange) {
  test::Waveform bright = get_test_song();
  for (std::size_t i = 0; i < bright.samples.size(); ++i) {
    const double time = i / bright.sample_rate.value;
    bright.samples[i] +=
        0.02 * std::min(time, 1.0) * (evaluate_sine(8500 * time) + evaluate_sine(17'000 * time));
  }
  EXPECT_LT(compute_feature_distance(extract_features(bright), extract_features(get_test_song())), 0.01);
}

TEST(AutoFeatures, AreIndependentOfBlockSize) {
  AutoFeatureExtractor analysis;
  Random random(3);
  for (std::span<const float> remaining = get_test_song().samples; !remaining.empty();) {
    const std::size_t count = std::min(remaining.size(), random.uniform_index(3000));
    analysis.feed({remaining.first(count), get_test_song().sample_rate});
    remaining = remaining.subspan(count);
  }
  EXPECT_EQ(analysis.finish(), extract_features(get_test_song()));
}

TEST(AutoFeatures, AreFiniteForDegenerateSignals) {
  Random random(2);
  const std::vector<std::function<double(double)>> waves{
      [](double time) { return evaluate_sine(50 * time); },
      [](double time) { return evaluate_sine(6000 * time); },
      [](double time) { return std::fmod(time, 0.25) < 1e-4 ? 5 : 0; },
      [&](double) { return random.normal(); }};
  for (const auto& wave : waves) {
    const Vector features = extract_features(sample_waveform(wave));
    for (std::size_t i = 0; i < features.size(); ++i)
      EXPECT_LT(std::abs(features[i]), 1000) << get_auto_columns()[i];
  }
}

TEST(AutoFeatures, MeasureTempoAndSwing) {
  for (const double tempo : {90, 110, 132}) {
    EXPECT_NEAR(std::exp(get_feature(extract_click_track(tempo, 0.5), "pulse.tempo")), tempo, 1.5);
  }
  const Vector straight = extract_click_track(110, 0.5);
  const Vector swung = extract_click_track(110, 2 / 3.0);
  EXPECT_GT(get_feature(straight, "metre.treble_eighth"),
            get_feature(straight, "metre.treble_triplet") + 0.3);
  EXPECT_GT(get_feature(swung, "metre.treble_triplet"), get_feature(swung, "metre.treble_eighth") + 0.3);
}

TEST(AutoFeatures, DetectChordQualityInAnyKeyAndTuning) {
  for (const double root : {261.6, 370.0, 440 * std::exp2(0.4 / 12)}) {
    const Vector major = extract_chord(root, 4);
    const Vector minor = extract_chord(root, 3);
    EXPECT_GT(get_feature(major, "chords.major"), 5 * get_feature(major, "chords.minor")) << root;
    EXPECT_GT(get_feature(minor, "chords.minor"), 5 * get_feature(minor, "chords.major")) << root;
  }
}

TEST(AutoFeatures, MeasureGlidesAndTremolo) {
  const Vector falling = extract_features(
      sample_waveform([](double time) { return evaluate_sine(1200 * time - 30 * time * time); }));
  const Vector rising = extract_features(
      sample_waveform([](double time) { return evaluate_sine(700 * time + 30 * time * time); }));
  EXPECT_GT(get_feature(falling, "glide.sag_640hz"), 0.8);
  EXPECT_LT(get_feature(rising, "glide.sag_640hz"), -0.8);

  const Vector tremolo = extract_features(sample_waveform(
      [](double time) { return (1 + 0.5 * evaluate_sine(3 * time)) * evaluate_sine(1400 * time); }));
  EXPECT_GT(get_feature(tremolo, "modulation.swell_1400hz_330ms"),
            get_feature(tremolo, "modulation.swell_1400hz_180ms") + 4);
}

}  // namespace
}  // namespace genrekit::audio
