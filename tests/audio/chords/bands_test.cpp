#include "audio/chords/bands.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "audio/chords/chroma.hpp"
#include "audio/chords/kernels.hpp"
#include "core/error.hpp"
#include "support/strum.hpp"

namespace genrekit::audio {
namespace {

Vector make_sine(double hertz) {
  Vector samples(22050);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = std::sin(2 * std::numbers::pi * hertz * i / 22050);
  return samples;
}

Frames compute_band_frames(const PitchBands& bands, const Vector& samples) {
  return bands.compute_frames(make_block_reader({samples, pitch_sample_rate}));
}

TEST(PitchBands, SinePeaksInExpectedBin) {
  const PitchBands bands = PitchBands::make_log_frequency(chord_framing);
  for (const int pitch : {45, 69, 100}) {
    const Frames frames = compute_band_frames(bands, make_sine(440 * std::exp2((pitch - 69) / 12.0)));
    ASSERT_EQ(frames.values.rows(), 1 + 22050 / 1024);
    EXPECT_DOUBLE_EQ(frames.hop.value, 1024 / 22050.0);
    EXPECT_EQ(find_argmax(frames.values.row(10)), 3 * (pitch - 20));
  }
  EXPECT_NEAR(std::ranges::max(compute_band_frames(bands, make_sine(55)).values.row(10)), 0.9, 0.1);
}

TEST(PitchBands, HalfTheRateGivesTheSameBins) {
  const test::Waveform sound = test::synthesize_chords({{40, 64, 79, 88}}, Seconds(1), 0, pitch_sample_rate);
  const Frames halved = compute_band_frames(PitchBands::make_log_frequency({8192, 1024}), sound.samples);
  const Frames full = compute_band_frames(PitchBands::make_log_frequency({8192, 1023}), sound.samples);
  for (std::size_t bin = 0; bin < pitch_bins; ++bin)
    EXPECT_NEAR(halved.values(5, bin), full.values(5, bin), 1e-4 + 0.02 * full.values(5, bin)) << bin;
}

TEST(PitchBands, PitchClassesMatchLibrosa) {
  // librosa.feature.chroma_stft(y=sine(440), tuning=0)[:, 10]
  const Vector expected{0.00000F, 0.00000F, 0.00000F, 0.00000F, 0.00000F, 0.00000F,
                        0.00000F, 0.00164F, 0.20905F, 1.00000F, 0.20277F, 0.00169F};
  const Frames frames = compute_band_frames(PitchBands::make_pitch_classes({2048, 512}), make_sine(440));
  ASSERT_EQ(frames.values.rows(), 44);
  for (std::size_t note = 0; note < 12; ++note) EXPECT_NEAR(frames.values(10, note), expected[note], 1e-4);
}

TEST(PitchBands, SilenceGivesZeros) {
  const Vector silence(5000);
  const PitchBands bands = PitchBands::make_log_frequency(chord_framing);
  EXPECT_EQ(compute_band_frames(bands, silence).values, Matrix(5, pitch_bins));
  EXPECT_EQ(compute_band_frames(PitchBands::make_pitch_classes({2048, 512}), silence).values, Matrix(10, 12));
  EXPECT_EQ(compute_nnls_chroma(bands, make_block_reader({silence, pitch_sample_rate})).frames.values,
            Matrix(5, chroma_columns));
}

TEST(PitchBands, RejectsInvalidFramingAndEmptyInput) {
  for (const Framing framing : {Framing{255, 64}, Framing{65537, 64}, Framing{2048, 0}}) {
    const char* message = framing.hop == 0 ? "hop must be at least 1" : "length must be 256 to 65536";
    EXPECT_THAT([&] { PitchBands::make_log_frequency(framing); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(message)));
    EXPECT_THAT([&] { PitchBands::make_pitch_classes(framing); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(message)));
  }
  EXPECT_THAT([&] { compute_band_frames(PitchBands::make_log_frequency({256, 64}), {}); },
              testing::ThrowsMessage<NoPrediction>(testing::HasSubstr("contains no samples")));
}

TEST(PitchBands, RejectsOutputAboveMemoryLimit) {
  EXPECT_THAT([&] { compute_band_frames(PitchBands::make_log_frequency({256, 1}), Vector(66000)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("limit of 64 MB")));
}

TEST(NnlsChroma, SeparatesBassFromTreble) {
  const test::Waveform sound = test::synthesize_chords({{38, 67}}, Seconds(1));
  const Chromagram chroma = compute_nnls_chroma(PitchBands::make_log_frequency(chord_framing),
                                                make_block_reader({sound.samples, sound.sample_rate}));
  EXPECT_EQ(find_argmax(chroma.frames.values.row(10).first(12)), 2);
  EXPECT_EQ(find_argmax(chroma.frames.values.row(10).last(12)), 7);
}

TEST(NnlsChroma, UnwrapsTuningAcrossSections) {
  // At this hop a section lasts 2.97 s. The second is detuned by over a quarter tone, and alone would be
  // detected as A#.
  Vector samples = test::synthesize_chords({{69}}, Seconds(3), 0.45).samples;
  const Vector sharper = test::synthesize_chords({{69}}, Seconds(1), 0.56).samples;
  samples.insert(samples.end(), sharper.begin(), sharper.end());
  const Matrix chroma = compute_nnls_chroma(PitchBands::make_log_frequency({4096, 8}),
                                            make_block_reader({samples, Hertz(11025)}))
                            .frames.values;
  EXPECT_EQ(find_argmax(chroma.row(4000).last(12)), 9);
  EXPECT_EQ(find_argmax(chroma.row(10000).last(12)), 9);
}

}  // namespace
}  // namespace genrekit::audio
