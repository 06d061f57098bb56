#include <gtest/gtest.h>

#include <cmath>

#include "features/analysis.hpp"
#include "features/windows.hpp"
#include "midi/io/reader.hpp"
#include "storage/directories.hpp"
#include "support/process.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"
#include "support/smf.hpp"
#include "support/synth.hpp"

namespace genrekit::features {
namespace {

class InputForms : public testing::Test {
 protected:
  void expect_same_results(const Input& input, const Path& file, const FeatureUnion& feature_union) {
    const Analysis expected = analyze_input(file, make_feature_selector(feature_union), context);
    const Analysis actual = analyze_input(input, make_feature_selector(feature_union), context);
    ASSERT_TRUE(expected.features && actual.features) << expected.message << actual.message;
    EXPECT_TRUE(*actual.features == *expected.features);
    EXPECT_EQ(actual.warnings, expected.warnings);
    EXPECT_EQ(identify_input(input, context).content_hash, identify_input(file, context).content_hash);
  }

  static Input load_bytes(const Path& file) {
    return {"upload", std::make_shared<const std::string>(test::read_contents(file))};
  }

  test::TemporaryDirectory scratch;
  test::RecordingReporter reporter;
  Context context{reporter};
};

TEST_F(InputForms, SamplesAndBytesEqualTheFloatWavFile) {
  const FeatureUnion feature_union({"auto", "descriptors"}, Modality::audio, {});
  // 50 s is long enough for `auto` to seek to excerpts. Three channels do not divide the packet size.
  for (const auto& [channel_count, seconds] : {std::pair(1UZ, 50.0), {2UZ, 5.0}, {3UZ, 5.0}}) {
    const test::Waveform sound = test::synthesize_music(test::Style::rock, 1, Seconds(seconds), Hertz(16000));
    std::vector<float> samples;
    for (const float sample : sound.samples) {
      for (std::size_t channel = 1; channel <= channel_count; ++channel) samples.push_back(sample / channel);
    }
    samples[1000] = NAN;
    const Path raw =
        scratch.write("raw", {reinterpret_cast<const char*>(samples.data()), 4 * samples.size()});
    const Path file = scratch / std::format("{}.wav", channel_count);
    test::run_ffmpeg(
        {"-f", "f32le", "-ar", "16000", "-ac", std::to_string(channel_count), "-i", raw, "-c", "copy", file});
    const PcmBuffer pcm{.samples = samples, .channel_count = channel_count, .sample_rate = sound.sample_rate};
    expect_same_results({"sound", pcm}, file, feature_union);
    expect_same_results(load_bytes(file), file, feature_union);
  }
}

TEST_F(InputForms, ScoreAndBytesEqualTheMidiFile) {
  const FeatureUnion feature_union({"auto"}, Modality::midi, {});
  const Path file = scratch.write("a.mid", test::encode_song(test::SongStyle::jazz, 1));
  expect_same_results(load_bytes(file), file, feature_union);
  EXPECT_TRUE(*analyze_score(midi::read_midi(file), feature_union, context).features ==
              *analyze_input(file, make_feature_selector(feature_union), context).features);
}

TEST_F(InputForms, DisplayNameIsNeverOpened) {
  const Path file = scratch.write("a.mid", test::encode_song(test::SongStyle::jazz, 1));
  const auto bytes = std::make_shared<const std::string>("not music");
  const FeatureUnion feature_union({"auto"}, Modality::audio, {});
  EXPECT_EQ(analyze_input(Input(file, bytes), make_feature_selector(feature_union), context).message,
            "is not in a known audio format");
  EXPECT_FALSE(storage::expand_directories({Input(scratch.path(), bytes)}, reporter).at(0).is_file());
}

}  // namespace
}  // namespace genrekit::features
