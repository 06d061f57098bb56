#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/descriptors/kernels.hpp"
#include "audio/descriptors/stream.hpp"
#include "audio/descriptors/summary.hpp"
#include "audio/fixtures.hpp"
#include "audio/reference.hpp"

namespace genrekit::audio {
namespace {

using enum Descriptor;
constexpr Hertz rate(22050);
constexpr Descriptor cepstrum = Descriptor::mfcc;
constexpr std::array every_descriptor{cepstrum,       mel,    deltas,   double_deltas, shifted_deltas, lpc,
                                      zero_crossings, energy, centroid, flux,          roll_off};

Frames compute_descriptor_frames(const Vector& samples, std::vector<Descriptor> list,
                                 const DescriptorSettings& settings = get_librosa_descriptor_settings()) {
  return collect_frames(make_sample_stream(Samples{samples, rate}), DescriptorSet(std::move(list), settings));
}

Vector make_tone(double hertz, double amplitude) {
  Vector samples(12000);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = amplitude * std::sin(2 * std::numbers::pi * hertz * i / rate.value + 0.1);
  return samples;
}

TEST(DescriptorFrames, MatchLibrosaAndSciPy) {
  const auto expect = [](Descriptor descriptor, const std::string& name, double tolerance) {
    DescriptorSettings settings = get_librosa_descriptor_settings();
    if (descriptor == mel) settings.mfcc.bands.count = 10;
    expect_reference(compute_descriptor_frames(make_reference_signal(), {descriptor}, settings),
                     "descriptors/" + name + ".txt", tolerance);
  };
  expect(mel, "mel", 1e-3);
  expect(deltas, "deltas", 2e-3);
  expect(double_deltas, "double_deltas", 2e-3);
  expect(lpc, "lpc", 1e-4);
  expect(zero_crossings, "zero_crossings", 1.01 / 2048);  // librosa pads this one with the end samples.
  expect(energy, "energy", 1e-6);
  expect(centroid, "centroid", 0.05);
  expect(flux, "flux", 2e-3);
  expect(roll_off, "roll_off", 0.05);
}

TEST(DescriptorFrames, SineHasAnalyticValues) {
  constexpr double hertz = 100 * 22050.0 / 2048;
  const Matrix values =
      compute_descriptor_frames(make_tone(hertz, 0.5), {zero_crossings, energy, centroid, flux, roll_off})
          .values;
  EXPECT_NEAR(values(10, 0), 2 * hertz / rate.value, 1e-3);
  EXPECT_NEAR(values(10, 1), 0.125, 1e-5);
  EXPECT_NEAR(values(10, 2), hertz, 1);
  EXPECT_NEAR(values(10, 3), 0, 0.01);
  EXPECT_NEAR(values(10, 4), hertz * 1.01,
              0.01);  // The Hann window leaks the last quarter into the next bin.

  const Frames bands =
      compute_descriptor_frames(make_tone(1000, 0.5), {mel}, get_classic_descriptor_settings());
  const auto loudest = std::ranges::max_element(bands.values.row(5)) - bands.values.row(5).begin();
  EXPECT_NEAR(compute_mel_frequencies(get_classic_mfcc_settings().bands)[loudest + 1].value, 1000, 60);
}

TEST(DescriptorFrames, LpcRecoversAutoregressiveCoefficients) {
  Vector samples = make_noise(40'000, 1);
  for (std::size_t i = 2; i < samples.size(); ++i)
    samples[i] += 1.2F * samples[i - 1] - 0.7F * samples[i - 2];
  DescriptorSettings settings = get_classic_descriptor_settings();
  settings.mfcc.framing.length = samples.size();
  settings.lpc_order = 8;
  const Matrix coefficients = compute_descriptor_frames(samples, {lpc}, settings).values;
  const Vector expected{1.2F, -0.7F, 0, 0, 0, 0, 0, 0};
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(coefficients(0, i), expected[i], 0.04) << i;
}

TEST(DescriptorFrames, ClassicAndShiftedDeltasFollowTheirFormulas) {
  DescriptorSettings settings = get_classic_descriptor_settings();
  settings.mfcc.coefficient_count = 2;
  settings.lag = 3;
  settings.shifted = {.lag = 2, .shift = 5, .blocks = 3};
  for (const std::size_t length : {600, 2000, 30'000}) {
    const Matrix all = compute_descriptor_frames(make_noise(length, 2),
                                                 {cepstrum, deltas, double_deltas, shifted_deltas}, settings)
                           .values;
    ASSERT_EQ(all.rows(), 1 + (length - 551) / 220);
    const int last = static_cast<int>(all.rows()) - 1;
    const auto c = [&](int frame) { return all(std::clamp(frame, 0, last), 1); };
    for (int t = 0; t <= last; ++t) {
      ASSERT_NEAR(all(t, 3), c(t + 3) - c(t - 3), 1e-5);
      ASSERT_NEAR(all(t, 5), (c(t + 6) - c(t)) - (c(t) - c(t - 6)), 1e-5);
      for (int i = 0; i < 3; ++i) ASSERT_NEAR(all(t, 7 + 2 * i), c(t + 5 * i + 2) - c(t + 5 * i - 2), 1e-5);
    }
  }
}

TEST(DescriptorFrames, JointComputationMatchesSeparate) {
  for (const std::size_t length : {700, 50'000}) {
    const Vector samples = make_noise(length, 3);
    for (const DescriptorSettings& settings :
         {get_librosa_descriptor_settings(), get_classic_descriptor_settings()}) {
      const Matrix all =
          compute_descriptor_frames(samples, {every_descriptor.begin(), every_descriptor.end()}, settings)
              .values;
      std::size_t first = 0;
      for (const Descriptor descriptor : every_descriptor) {
        const Matrix single = compute_descriptor_frames(samples, {descriptor}, settings).values;
        ASSERT_EQ(single.rows(), all.rows());
        for (std::size_t i = 0; i < all.rows(); ++i)
          ASSERT_TRUE(std::ranges::equal(single.row(i), all.row(i).subspan(first, single.columns())))
              << first;
        first += single.columns();
      }
      EXPECT_EQ(first, all.columns());
    }
  }
}

TEST(DescriptorFrames, SilenceGivesZeroOrFloorLevel) {
  for (const Descriptor descriptor : every_descriptor) {
    if (descriptor == cepstrum) continue;  // In mfcc_test.cpp.
    const Frames frames = compute_descriptor_frames(Vector(6000), {descriptor});
    ASSERT_EQ(frames.values.rows(), 12);
    for (const float value : frames.values.values()) ASSERT_NEAR(value, descriptor == mel ? -100 : 0, 1e-3);
  }
}

TEST(DescriptorFrames, AreFiniteForExtremeAmplitudes) {
  DescriptorSettings settings = get_librosa_descriptor_settings();
  settings.lpc_order = max_lpc_order;
  for (const Vector& samples :
       {make_tone(30, 1), make_tone(440, 0x1p32), make_tone(440, 1e-30), Vector(6000, 1)}) {
    const Frames frames =
        compute_descriptor_frames(samples, {every_descriptor.begin(), every_descriptor.end()}, settings);
    for (const float value : frames.values.values()) ASSERT_TRUE(std::isfinite(value));
  }
}

TEST(DescriptorFrames, RejectInvalidSettings) {
  const std::vector<std::pair<Descriptor, void (*)(DescriptorSettings&)>> invalid_cases{
      {mel, [](auto& settings) { settings.mfcc.bands.min_frequency = Hertz(11025); }},
      {deltas, [](auto& settings) { settings.lag = 0; }},
      {double_deltas, [](auto& settings) { settings.lag = 65; }},
      {shifted_deltas, [](auto& settings) { settings.shifted.lag = 0; }},
      {shifted_deltas, [](auto& settings) { settings.shifted.shift = 0; }},
      {shifted_deltas, [](auto& settings) { settings.shifted.blocks = 33; }},
      {lpc, [](auto& settings) { settings.lpc_order = max_lpc_order + 1; }},
      {lpc, [](auto& settings) { settings.mfcc.framing.length = 5; }},
      {roll_off, [](auto& settings) { settings.roll_off = 1; }}};
  for (const auto& [descriptor, invalidate] : invalid_cases) {
    DescriptorSettings settings = get_librosa_descriptor_settings();
    invalidate(settings);
    EXPECT_THAT([&] { DescriptorSet({descriptor}, settings); },
                testing::ThrowsMessage<UsageError>(testing::ContainsRegex("must be .*, not [0-9]")));
  }
  DescriptorSettings short_frames = get_classic_descriptor_settings();
  short_frames.mfcc.framing.length = 3;
  for (const Descriptor descriptor : every_descriptor) {
    EXPECT_THAT([&] { DescriptorSet({descriptor}, short_frames); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("must be 4 to 65536 samples, not 3")));
    EXPECT_THAT(
        [&] { compute_descriptor_frames(Vector(550), {descriptor}, get_classic_descriptor_settings()); },
        testing::ThrowsMessage<NoPrediction>(testing::HasSubstr("is shorter than one frame")));
  }
}

TEST(DescriptorFrames, EnforceValueLimit) {
  const Vector samples(11 * 512);
  const DescriptorSet two({energy, flux}, get_librosa_descriptor_settings());
  EXPECT_EQ(collect_frames(make_sample_stream(Samples{samples, rate}), two, 24).values.rows(), 12);
  EXPECT_THAT([&] { collect_frames(make_sample_stream(Samples{samples, rate}), two, 23); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("more than 11 frames")));
}

TEST(DescriptorKernels, MatchScalarReference) {
  std::vector<double> scratch;
  for (const std::size_t length : {551, 4, 17, 64}) {
    const Vector frame = make_noise(length, length);
    const Vector weights = make_noise(length, 0);
    std::size_t changes = 0;
    for (std::size_t i = 1; i < length; ++i) changes += frame[i] * frame[i - 1] < 0 ? 1 : 0;
    EXPECT_EQ(count_sign_changes(frame), changes);
    std::vector<double> sums(14);
    autocorrelate(sums, frame, weights, scratch);
    for (std::size_t lag = 0; lag < sums.size(); ++lag) {
      double sum = 0;
      for (std::size_t i = lag; i < length; ++i)
        sum += double{frame[i]} * weights[i] * frame[i - lag] * weights[i - lag];
      EXPECT_NEAR(sums[lag], sum, 1e-12);
    }
  }
}

TEST(DescriptorKernels, SpectrumSumsMatchScalarReference) {
  const Vector previous = make_noise(pad_to_simd_width(100), 1);
  Vector power = make_noise(previous.size(), 2);
  SpectrumSums expected;
  for (std::size_t bin = 0; bin < power.size(); ++bin) {
    const float magnitude = std::abs(power[bin]);
    power[bin] *= power[bin];
    expected.magnitudes += magnitude;
    expected.bin_weighted += magnitude * bin;
    expected.changes += std::pow(magnitude - previous[bin], 2);
  }
  Vector magnitudes = previous;
  const SpectrumSums sums = update_magnitudes(magnitudes, power.data());
  EXPECT_NEAR(sums.magnitudes, expected.magnitudes, 1e-3);
  EXPECT_NEAR(sums.bin_weighted, expected.bin_weighted, 1e-2);
  EXPECT_NEAR(sums.changes, expected.changes, 1e-3);
  EXPECT_EQ(update_magnitudes(magnitudes, power.data()).changes, 0);
}

TEST(Summaries, MomentsAreExactWithLargeMean) {
  using Settings = SummarySettings;
  const auto summarize = [](Settings settings) {
    FrameStatistics summary(2, settings);
    summary.add(Vector{1e6F + 6, 2}, FrameActivity::silent);
    for (const float step : {1.0F, 2.0F, 3.0F})
      summary.add(Vector{1e6F + step, -3 * step}, FrameActivity::audible);
    return summary.finish(Seconds(1));
  };
  const Gaussian full = summarize({.spread = Settings::Spread::covariances});
  EXPECT_EQ(full.mean, (Vector{1e6F + 2, -6}));
  EXPECT_EQ(full.covariance, Matrix(2, 2, {2 / 3.0F, -2, -2, 6}));
  EXPECT_EQ(summarize({}).covariance, Matrix(1, 2, {2 / 3.0F, 6}));
  EXPECT_EQ(summarize({.silence = Settings::Silence::kept}).mean, (Vector{1e6F + 3, -4}));
  EXPECT_EQ(capture_error([&] { summarize({.min_duration = Seconds(3.5)}); }).status, Status::too_short);
}

TEST(Summaries, DitherAndDcOffsetAreSilent) {
  const auto get_status = [](float offset, float amplitude) {
    Vector samples = make_noise(5000, 4);
    for (float& sample : samples) sample = offset + amplitude * sample;
    FrameStatistics summary(1, {});
    stream_frames(make_sample_stream(Samples{samples, rate}),
                  DescriptorSet({energy}, get_classic_descriptor_settings()),
                  [&](std::span<const float> row, FrameActivity level) { summary.add(row, level); });
    return capture_error([&] { (void)summary.finish(Seconds(1)); }).status;
  };
  EXPECT_EQ(get_status(0, 0), Status::silent);
  EXPECT_EQ(get_status(0.3F, 6e-5F), Status::silent);
  EXPECT_EQ(get_status(0, 1e-3F), Status::ok);
}

}  // namespace
}  // namespace genrekit::audio
