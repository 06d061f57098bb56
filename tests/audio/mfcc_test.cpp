#include "audio/mfcc.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "audio/fixtures.hpp"
#include "audio/reference.hpp"

namespace genrekit::audio {
namespace {

using Mfcc = AudioFiles;
constexpr Hertz mfcc_rate(22050);

TEST_F(Mfcc, MatchesLibrosa) {
  const Frames frames = compute_mfcc({make_reference_signal(), mfcc_rate}, get_librosa_mfcc_settings());
  EXPECT_EQ(frames.values.columns(), 13);
  EXPECT_DOUBLE_EQ(frames.hop.value, 512 / mfcc_rate.value);
  expect_reference(frames, "mfcc_librosa.txt");
}

TEST_F(Mfcc, ClassicPresetMatchesReference) {
  expect_reference(compute_mfcc({make_reference_signal(), mfcc_rate}, get_classic_mfcc_settings()),
                   "mfcc_classic.txt");
}

TEST_F(Mfcc, FileInputMatchesSampleInput) {
  const Path file = scratch.write("song.wav", test::encode_wav(get_test_song(), test::WavEncoding::float32));
  std::vector<std::string> warnings;
  for (const MfccSettings& settings : {get_librosa_mfcc_settings(), get_classic_mfcc_settings()}) {
    const Frames streamed = compute_mfcc(file, settings, warnings);
    const Frames in_memory = compute_mfcc({get_test_song().samples, get_test_song().sample_rate}, settings);
    ASSERT_EQ(streamed.values.rows(), in_memory.values.rows());
    EXPECT_NEAR(streamed.values.rows() * streamed.hop.value, 8, 0.03);
    for (std::size_t i = 0; i < in_memory.values.values().size(); ++i) {
      ASSERT_NEAR(streamed.values.values()[i], in_memory.values.values()[i], 1e-3);
    }
  }
  EXPECT_TRUE(warnings.empty());
}

TEST_F(Mfcc, FloorUsesGlobalMaximum) {
  MfccSettings settings = get_librosa_mfcc_settings();
  settings.framing = {.length = 64, .hop = 1};
  settings.bands.count = 512;
  const auto compute_first_coefficient = [&](std::size_t silence) {
    Vector samples(silence);
    for (const float value : make_noise(200, 1)) samples.push_back(value);
    const Frames frames = compute_mfcc({samples, mfcc_rate}, settings);
    EXPECT_EQ(frames.values.rows(), samples.size() + 1);
    return frames.values(0, 0);
  };
  EXPECT_FLOAT_EQ(compute_first_coefficient(20'000),
                  compute_first_coefficient(100));  // The first overflows the row buffer.
}

TEST_F(Mfcc, SilenceGivesFloorLevel) {
  const Frames frames = compute_mfcc({Vector(3000), mfcc_rate}, get_librosa_mfcc_settings());
  EXPECT_NEAR(frames.values(2, 0), -100 * std::sqrt(128), 0.01);
  EXPECT_NEAR(frames.values(2, 1), 0, 0.01);
}

TEST_F(Mfcc, RejectsInvalidSettingsAndShortInput) {
  const Vector samples(500);
  EXPECT_THAT([&] { compute_mfcc({samples, mfcc_rate}, get_classic_mfcc_settings()); },
              testing::ThrowsMessage<NoPrediction>(testing::HasSubstr("is shorter than one frame")));
  EXPECT_THAT([&] { compute_mfcc({{}, mfcc_rate}, get_librosa_mfcc_settings()); },
              testing::ThrowsMessage<NoPrediction>(testing::HasSubstr("contains no samples")));
  const std::vector<std::pair<const char*, void (*)(MfccSettings&)>> invalid_cases{
      {"the hop must be at least 1 sample, not 0", [](MfccSettings& settings) { settings.framing.hop = 0; }},
      {"must be 4 to 65536 samples, not 1", [](MfccSettings& settings) { settings.framing.length = 1; }},
      {"mel bands must be 1 to 512, not 0", [](MfccSettings& settings) { settings.bands.count = 0; }},
      {"not 0 to 12000 Hz", [](MfccSettings& settings) { settings.bands.max_frequency = Hertz(12000); }},
      {"too few for 129 coefficients", [](MfccSettings& settings) { settings.coefficient_count = 129; }}};
  for (const auto& [message, invalidate] : invalid_cases) {
    MfccSettings settings = get_librosa_mfcc_settings();
    invalidate(settings);
    EXPECT_THAT([&] { compute_mfcc({samples, mfcc_rate}, settings); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace genrekit::audio
