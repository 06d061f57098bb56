#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <limits>

#include "audio/fixtures.hpp"
#include "audio/io/probe.hpp"
#include "core/random.hpp"

namespace genrekit::audio {
namespace {

using AudioReader = AudioFiles;

bool contains_text(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

test::Waveform make_stereo(const Vector& left, float right_gain) {
  test::Waveform sound{{}, get_test_song().sample_rate, 2};
  for (const float value : left) sound.samples.insert(sound.samples.end(), {value, value * right_gain});
  return sound;
}

TEST_F(AudioReader, FeaturesAgreeAcrossFormatsRatesAndLayouts) {
  const Vector expected = extract_features(get_test_song());
  const auto files =
      encode_files({write_wav("song.wav", get_test_song())}, {{"a.aiff"},
                                                              {"a.au"},
                                                              {"a.flac", "-sample_fmt s32"},
                                                              {"a.caf"},
                                                              {"a.wv"},
                                                              {"alac.m4a", "-c:a alac"},
                                                              {"u8.wav", "-c:a pcm_u8"},
                                                              {"f64.wav", "-c:a pcm_f64le"},
                                                              {"16k.wav", "-ar 16000"},
                                                              {"96k.wav", "-ar 96000 -c:a pcm_s24le"},
                                                              {"stereo.wav", "-ac 2"},
                                                              {"surround.wav", "-ac 6"},
                                                              {"quiet.wav", "-af volume=-20dB"},
                                                              {"a.mp3"},
                                                              {"poor.mp3", "-ar 22050 -b:a 32k"},
                                                              {"a.m4a", "-aac_coder fast"},
                                                              {"a.aac", "-aac_coder fast"},
                                                              {"a.ogg"},
                                                              {"a.opus", "-compression_level 2"},
                                                              {"a.wma"},
                                                              {"a.ac3", "-ac 6"},
                                                              {"a.mka", "-c:a flac"},
                                                              {"mp2.wav", "-c:a mp2"}});
  for (const Path& file : files) {
    EXPECT_LT(compute_feature_distance(extract_features(file), expected), 0.5) << file;
    EXPECT_EQ(get_warnings(file), "") << file;
    EXPECT_NEAR(probe_stream(file).duration.value().value, 8, 0.2) << file;
  }
}

TEST_F(AudioReader, PreservesSampleScale) {
  const Vector exact = decode_samples(write_wav("song.wav", get_test_song()));
  ASSERT_EQ(exact.size(), get_test_song().samples.size());
  for (const Path& file : encode_files({scratch / "song.wav"}, {{"u8.wav", "-c:a pcm_u8"},
                                                                {"s32.wav", "-c:a pcm_s32le"},
                                                                {"f64.wav", "-c:a pcm_f64le"},
                                                                {"planar.m4a", "-c:a alac"}})) {
    const Vector samples = decode_samples(file, 500);
    for (std::size_t i = 0; i < 500; ++i) ASSERT_NEAR(samples[i], get_test_song().samples[i], 0.01) << file;
  }
}

TEST_F(AudioReader, ChannelsAreAveragedUnlessTheyCancel) {
  const Vector left = decode_samples(write_wav("left.wav", get_test_song()));
  EXPECT_EQ(decode_samples(write_wav("opposed.wav", make_stereo(get_test_song().samples, -1))), left);
  EXPECT_FLOAT_EQ(decode_samples(write_wav("one_sided.wav", make_stereo(get_test_song().samples, 0)))[1000],
                  left[1000] / 2);
}

TEST_F(AudioReader, IgnoresCoverArtHeadersExtensionsAndVideo) {
  std::string picture = "P6 900 900 255\n";
  Random random(1);
  for (int i = 0; i < 900 * 900 * 3; ++i) picture += static_cast<char>(random.next());
  const Path cover = encode_files({scratch.write("cover.ppm", picture)}, {{"cover.bmp"}})[0];
  const auto files = encode_files({write_wav("song.wav", get_test_song()), cover},
                                  {{"plain.mp3", "-map 0 -q:a 4"},
                                   {"cover.mp3", "-map 0 -map 1 -c:v copy -q:a 4"},
                                   {"headless.mp3", "-map 0 -q:a 4 -write_xing 0"},
                                   {"video.mp4", "-map 1 -map 0 -s 32x32 -c:v mpeg4 -c:a libmp3lame -q:a 4"},
                                   {"video.mkv", "-map 1 -map 0 -s 32x32 -c:v mpeg4 -c:a libmp3lame -q:a 4"},
                                   {"mute.mp4", "-map 1 -s 32x32 -c:v mpeg4"}});
  const Vector expected = extract_features(files[0]);
  ASSERT_GT(file_size(files[1]), 2'000'000);
  EXPECT_EQ(extract_features(files[1]), expected);
  for (const std::size_t index : {2, 3, 4})
    EXPECT_LT(compute_feature_distance(extract_features(files[index]), expected), 0.2) << files[index];
  EXPECT_NEAR(probe_stream(files[2]).duration.value().value, 8, 0.1);
  for (const char* name : {"wrong.wav", "wrong.m3u8", "wrong.jpg", "bare"}) {
    EXPECT_EQ(extract_features(scratch.write(name, test::read_contents(files[0]))), expected) << name;
  }
  EXPECT_EQ(capture_error(files[5]).message, "has no audio stream");
  EXPECT_TRUE(contains_text(capture_error(cover).message, "audio format"));
}

TEST_F(AudioReader, FileNamesAreNotParsedAsProtocolsOrOptions) {
  const Vector expected = extract_features(write_wav("song.wav", get_test_song()));
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(scratch.path());
  for (const char* name : {"http:x", "concat:a|b", "pipe:0", "-", "-i", "%03d.wav", "caf\xE9\n'\".wav"}) {
    copy_file(scratch / "song.wav", name);
    EXPECT_EQ(capture_error([&] { EXPECT_EQ(extract_features(Path(name)), expected); }).message, "") << name;
  }
  std::filesystem::current_path(before);
}

TEST_F(AudioReader, RejectsPlaylistsWithoutOpeningEntries) {
  const Path target = write_wav("song.wav", get_test_song());
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, target.c_str(), IN_OPEN), 0);
  for (const std::string& text :
       {"#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:8,\n" + target.string() +
            "\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n" + target.string() + "\n", "[playlist]\nFile1=" + target.string() + "\n",
        std::string("ffconcat version 1.0\nfile song.wav\n"), "file://" + target.string() + "\n"}) {
    EXPECT_TRUE(contains_text(capture_error(scratch.write("posing.mp3", text)).message, "playlist")) << text;
  }
  std::array<char, 256> event{};
  EXPECT_LT(read(watch, event.data(), event.size()), 0);
  extract_features(target);
  EXPECT_GT(read(watch, event.data(), event.size()), 0) << "the watch must be able to see an open";
  close(watch);
}

TEST_F(AudioReader, SilentOrShortInputReturnsStatus) {
  const auto take_prefix = [](std::size_t count) {
    return test::Waveform{{get_test_song().samples.begin(), get_test_song().samples.begin() + count},
                          get_test_song().sample_rate};
  };
  EXPECT_EQ(capture_error(write_wav("silence.wav", {Vector(100'000)})).status, Status::silent);
  EXPECT_EQ(capture_error(write_wav("offset.wav", {Vector(100'000, 0.01F)})).status, Status::silent);
  EXPECT_EQ(capture_error(write_wav("23ms.wav", take_prefix(1024))).message,
            "has a duration of 0.023 s, and at least 2 s are needed");
  EXPECT_EQ(capture_error(write_wav("header.wav", take_prefix(0))).status, Status::too_short);
  EXPECT_EQ(capture_error(write_wav("enough.wav", take_prefix(88'200))).status, Status::ok);
  test::Waveform blip = take_prefix(20'000);
  blip.samples.resize(300'000);
  EXPECT_EQ(capture_error(write_wav("blip.wav", blip)).status, Status::too_short);
}

TEST_F(AudioReader, NanSamplesBecomeZeroWithWarning) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto write_float_wav = [&](const test::Waveform& sound) {
    return scratch.write("float.wav", test::encode_wav(sound, test::WavEncoding::float32));
  };
  test::Waveform corrupted = get_test_song();
  corrupted.samples[5000] = nan;
  corrupted.samples[90'000] = -std::numeric_limits<float>::infinity();
  corrupted.samples[200'000] = 1e30F;
  EXPECT_LT(compute_feature_distance(extract_features(write_float_wav(corrupted)),
                                     extract_features(get_test_song())),
            0.05);
  EXPECT_EQ(get_warnings(write_float_wav(corrupted)), "NaN or infinite samples read as silence: 3\n");
  EXPECT_EQ(capture_error(write_float_wav({Vector(100'000, nan)})).status, Status::silent);
}

TEST_F(AudioReader, TruncatedFileDecodesWithWarning) {
  const auto files = encode_files({write_wav("song.wav", get_test_song())},
                                  {{"a.wav"},
                                   {"a.aiff"},
                                   {"a.mp3"},
                                   {"a.flac"},
                                   {"a.ogg"},
                                   {"a.opus", "-compression_level 2"},
                                   {"a.m4a", "-aac_coder fast -movflags faststart"},
                                   {"a.mka", "-c:a flac"}});
  for (const Path& file : files) {
    const std::string bytes = test::read_contents(file);
    const Path truncated = scratch.write("cut", bytes.substr(0, bytes.size() * 9 / 10));
    EXPECT_TRUE(contains_text(get_warnings(truncated), "truncated")) << file;
    EXPECT_LT(compute_feature_distance(extract_features(truncated), extract_features(file)), 0.2) << file;
  }
}

TEST_F(AudioReader, RatesMayChangeMidStream) {
  const auto parts =
      encode_files({write_wav("song.wav", get_test_song())},
                   {{"a.mp3", "-write_xing 0"}, {"b.mp3", "-write_xing 0 -id3v2_version 0 -ar 32000 -ac 2"}});
  const Path joined =
      scratch.write("joined.mp3", test::read_contents(parts[0]) + test::read_contents(parts[1]));
  EXPECT_EQ(decode_samples(joined).size(), decode_samples(parts[0]).size() + decode_samples(parts[1]).size());
  EXPECT_LT(compute_feature_distance(extract_features(joined), extract_features(parts[0])), 0.5);
}

TEST_F(AudioReader, ErrorMessagesNameTheCause) {
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  EXPECT_EQ(capture_error(scratch / "pipe").message, "is not a regular file");
  EXPECT_EQ(capture_error(scratch.path()).message, "is a directory, not a file");
  EXPECT_EQ(capture_error(scratch / "absent").message, "cannot be read: No such file or directory");
  EXPECT_EQ(capture_error(scratch.write("empty.mp3", "")).message, "is empty");
  EXPECT_EQ(capture_error(scratch.write("page.mp3", "<html>Not found</html>")).message,
            "is not in a known audio format");
  EXPECT_TRUE(contains_text(capture_error(write_wav("slow.wav", {make_noise(1000, 1), Hertz(1)})).message,
                            "sample rate of 1 Hz"));
}

TEST_F(AudioReader, CorruptInputCausesNoCrashOutputOrNan) {
  const auto files = encode_files({write_wav("song.wav", get_test_song())},
                                  {{"a.wav", "-t 3"},
                                   {"a.mp3", "-t 3"},
                                   {"a.flac", "-t 3"},
                                   {"a.ogg", "-t 3"},
                                   {"a.m4a", "-t 3 -aac_coder fast -movflags faststart"},
                                   {"a.mka", "-t 3 -c:a flac"}});
  Random random(7);
  std::size_t decoded_count = 0;
  testing::internal::CaptureStderr();
  for (const Path& file : files) {
    for (int round = 0; round < 16; ++round) {
      std::string bytes = test::read_contents(file);
      const std::size_t max_offset = round % 2 == 0 ? 200 : bytes.size();
      for (int hit = 0; hit < 6; ++hit)
        bytes[random.uniform_index(max_offset)] = static_cast<char>(random.next());
      capture_error([&] {
        for (const float value : extract_features(scratch.write("corrupt", bytes)))
          ASSERT_TRUE(std::isfinite(value));
        ++decoded_count;
      });
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GE(decoded_count, files.size() * 6);
}

TEST(RealFormats, EachFileDecodesOrReportsCause) {
  const char* data = std::getenv("GENREKIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "GENREKIT_DATA is not set";
  std::size_t read = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(Path(data) / "audio-formats")) {
    if (!entry.is_regular_file()) continue;
    const CapturedError error = capture_error(entry.path());
    if (error.status == Status::error) {
      EXPECT_TRUE(contains_text(error.message, "format") || contains_text(error.message, "corrupt") ||
                  contains_text(error.message, "codec") || contains_text(error.message, "corrupt"))
          << entry.path() << error.message;
    } else {
      EXPECT_GT(probe_stream(entry.path()).channel_count, 0) << entry.path();
      ++read;
    }
  }
  EXPECT_GE(read, 68);
}

}  // namespace
}  // namespace genrekit::audio
