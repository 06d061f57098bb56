#include <malloc.h>

#include <fstream>
#include <thread>

#include "audio/auto/analysis.hpp"
#include "audio/fixtures.hpp"
#include "audio/io/decoder.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

using ExcerptAnalysis = AudioFiles;
constexpr Hertz excerpt_rate(16000);

/// Returns six 10 s segments of alternating styles.
test::Waveform make_medley() {
  test::Waveform sound{{}, excerpt_rate};
  for (std::size_t part = 0; part < 6; ++part) {
    const auto piece =
        test::synthesize_music(test::all_styles[part % 3 + 1], part, Seconds(10), excerpt_rate);
    sound.samples.insert(sound.samples.end(), piece.samples.begin(), piece.samples.end());
  }
  return sound;
}

TEST_F(ExcerptAnalysis, UsesCentersOfSixSegmentsInEveryContainer) {
  const test::Waveform sound = make_medley();
  AutoFeatureExtractor analysis;
  for (std::size_t part = 0; part < 6; ++part) {
    analysis.feed({std::span(sound.samples).subspan(part * 160'000 + 31'200, 100'000), excerpt_rate});
    analysis.mark_discontinuity();
  }
  const Vector expected = analysis.finish();
  const Path wav = write_wav("medley.wav", sound);
  ASSERT_GT(compute_feature_distance(extract_features(wav, Coverage::full), expected), 0.1);
  EXPECT_LT(compute_feature_distance(extract_features(wav), expected), 0.02);
  const auto files = encode_files({wav}, {{"a.flac"},
                                          {"a.aiff"},
                                          {"a.mka", "-c:a flac"},
                                          {"a.m4a", "-c:a alac"},
                                          {"a.mp3", "-b:a 96k -compression_level 9"},
                                          {"headless.mp3", "-q:a 1 -compression_level 9 -write_xing 0"},
                                          {"a.aac", "-aac_coder fast -aac_pns 0"},
                                          {"a.ogg", "-q:a 8"},
                                          {"a.opus", "-compression_level 0 -b:a 96k"}});
  for (const Path& file : files) {
    const Vector features = extract_features(file);
    EXPECT_LT(compute_feature_distance(features, expected), 0.2) << file;
    EXPECT_NE(features, extract_features(file, Coverage::full)) << file;
    EXPECT_EQ(get_warnings(file), "") << file;

    // Seeking gives the same samples as sequential decoding.
    Decoder decoder(file);
    decoder.skip_to(Seconds(33));
    Vector after_seek;
    while (after_seek.size() < 4000) {
      const Samples block = decoder.read().value();
      after_seek.insert(after_seek.end(), block.values.begin(), block.values.end());
    }
    const auto offset = static_cast<std::size_t>(33 * decoder.read().value().rate.value);
    const Vector sequential = decode_samples(file, offset + after_seek.size());
    const float energy = dot(after_seek, after_seek);
    add_scaled(after_seek, -1, std::span(sequential).subspan(offset));
    EXPECT_LT(dot(after_seek, after_seek), 0.01 * energy) << file;
  }
}

TEST_F(ExcerptAnalysis, FindsMusicInMostlySilentTrack) {
  const test::Waveform music = test::synthesize_music(test::Style::dance, 1, Seconds(7), excerpt_rate);
  test::Waveform track{Vector(200 * 16000), excerpt_rate};
  std::ranges::copy(music.samples, track.samples.begin() + 16000);
  EXPECT_LT(
      compute_feature_distance(extract_features(write_wav("track.wav", track)), extract_features(music)),
      0.05);
  EXPECT_EQ(capture_error(write_wav("silence.wav", {Vector(60 * 16000), excerpt_rate})).status,
            Status::silent);
}

TEST_F(ExcerptAnalysis, HandlesWrongDeclaredDuration) {
  const auto files =
      encode_files({write_wav("medley.wav", make_medley())},
                   {{"a.flac"}, {"a.mp3", "-compression_level 9"}, {"a.ogg", "-t 50"}, {"b.ogg", "-ss 10"}});
  // FLAC's total sample count ends at byte 26. Byte 23 has a unit of about four seconds.
  for (const char declared : {'\x0C', '\x7F'}) {
    std::string bytes = test::read_contents(files[0]);
    bytes[23] = declared;
    EXPECT_EQ(extract_features(scratch.write("wrong.flac", bytes)), extract_features(files[0]));
  }
  const std::string mp3 = test::read_contents(files[1]);
  const Path cut = scratch.write("cut.mp3", mp3.substr(0, mp3.size() * 5 / 6));
  EXPECT_TRUE(get_warnings(cut).starts_with("truncated: 50."));
  EXPECT_NE(extract_features(cut), extract_features(cut, Coverage::full));

  const Path chained =
      scratch.write("chained.ogg", test::read_contents(files[2]) + test::read_contents(files[3]));
  EXPECT_NEAR(decode_samples(chained).size() / excerpt_rate.value, 100, 0.5);
  EXPECT_LT(compute_feature_distance(extract_features(chained), extract_features(chained, Coverage::full)),
            0.3);
}

/// Returns the peak heap growth during `work`, sampled by a second thread.
std::size_t measure_peak_heap_growth(const std::function<void()>& work) {
  const auto get_allocated_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = get_allocated_bytes();
  std::size_t peak = before;
  {
    const std::jthread watcher([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        peak = std::max(peak, get_allocated_bytes());
      }
    });
    work();
  }
  return peak - before;
}

TEST_F(ExcerptAnalysis, MemoryIsBoundedForThreeHourInput) {
  const Path piece = encode_files({write_wav("song.wav", get_test_song())},
                                  {{"a.mp3", "-ar 22050 -b:a 8k -write_xing 0 -id3v2_version 0"}})[0];
  const auto write_repeated = [&](int times) {
    const std::string bytes = test::read_contents(piece);
    std::ofstream mix(scratch / "mix.mp3", std::ios::binary);
    for (int i = 0; i < times; ++i) mix << bytes;
    return scratch / "mix.mp3";
  };
  constexpr std::size_t max_growth = 8 << 20;
  const Path hours = write_repeated(3 * 3600 / 8);
  EXPECT_LT(measure_peak_heap_growth([&] { extract_features(hours); }), max_growth);
  const Path minutes = write_repeated(15 * 60 / 8);  // 79 MB as samples.
  EXPECT_LT(measure_peak_heap_growth([&] { extract_features(minutes, Coverage::full); }), max_growth);
}

}  // namespace
}  // namespace genrekit::audio
