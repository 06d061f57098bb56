#include "model/music_detector.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "audio/auto/analysis.hpp"
#include "audio/auto_features.hpp"
#include "core/random.hpp"
#include "support/synth.hpp"

namespace genrekit::model {
namespace {

using Verdict = MusicDetection::Outcome;

learn::Row extract_row(const test::Waveform& sound) {
  audio::AutoFeatureExtractor analysis;
  analysis.feed({sound.samples, sound.sample_rate});
  return learn::make_row(analysis.finish());
}

/// Returns the features of 7 s of `wave`, a function of time in seconds.
learn::Row extract_row(const std::function<double(double)>& wave) {
  test::Waveform sound;
  for (int i = 0; i < 7 * sound.sample_rate.value; ++i)
    sound.samples.push_back(0.2 * wave(i / sound.sample_rate.value));
  return extract_row(sound);
}

MusicDetection detect_row(const learn::Row& row) {
  return detect_music(features::FeatureUnion({"auto"}, features::Modality::audio, {}), {row}).front();
}

void expect_sound_class(std::string_view expected, const std::function<double(double)>& wave) {
  const MusicDetection detection = detect_row(extract_row(wave));
  EXPECT_EQ(detection.outcome, Verdict::not_music);
  EXPECT_EQ(detection.sound_class, expected);
}

double compute_sine(double cycles) { return std::sin(2 * std::numbers::pi * cycles); }

TEST(MusicDetector, AcceptsSyntheticMusic) {
  for (const test::Style style : test::all_styles) {
    const MusicDetection detection = detect_row(extract_row(test::synthesize_music(style, 1, Seconds(12))));
    EXPECT_EQ(detection.outcome, Verdict::music) << test::to_string(style);
    EXPECT_EQ(detection.sound_class, "");
  }
}

TEST(MusicDetector, DetectsNoise) {
  Random random(1);
  const auto white = [&](double /*time*/) { return 2 * random.uniform() - 1; };
  double brown = 0;
  expect_sound_class("noise", white);
  expect_sound_class("noise", [&](double time) { return brown = 0.99 * brown + 0.1 * white(time); });
  expect_sound_class("noise", [&](double time) { return white(time) * (1 + compute_sine(2 * time)); });
}

TEST(MusicDetector, DetectsTones) {
  expect_sound_class("a tone", [](double time) { return compute_sine(440 * time); });
  expect_sound_class("a tone", [](double time) {
    return compute_sine(262 * time) + compute_sine(330 * time) + compute_sine(392 * time);
  });
  expect_sound_class("a tone", [](double time) { return compute_sine((100 + 200 * time) * time); });
  expect_sound_class("a tone",
                     [](double time) { return std::fmod(time, 1) < 0.2 ? compute_sine(1000 * time) : 0; });
}

TEST(MusicDetector, FindsItsColumnsByName) {
  std::vector<std::string> names = audio::get_auto_columns();
  Vector values = std::get<Vector>(*extract_row([](double time) { return compute_sine(440 * time); }));
  const auto detect_outcome = [&] {
    Writer writer;
    writer.write(features::Modality::audio);
    writer.write(std::size_t{1});
    writer.write("auto");
    features::write_settings(writer, {});
    writer.write(names);
    Reader reader(writer.bytes());
    return detect_music(features::FeatureUnion::load(reader), {learn::make_row(values)}).front().outcome;
  };
  std::ranges::reverse(names);
  std::ranges::reverse(values);
  EXPECT_EQ(detect_outcome(), Verdict::not_music);
  names.resize(10);
  values.resize(10);
  EXPECT_EQ(detect_outcome(), Verdict::music);
}

}  // namespace
}  // namespace genrekit::model
