#include "storage/cache.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "features/cached_input.hpp"
#include "support/process.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"
#include "support/synth.hpp"

namespace genrekit::features {
namespace {

class FeatureCache : public testing::Test {
 protected:
  /// Simulates one run of the program, and returns the number of extractor calls.
  int count_extractions(const Path& path, const Settings& settings = {}) {
    int count = 0;
    Extractor extractor("auto", Modality::audio, settings);
    extractor.plan.extract = [&](MusicReader&) {
      ++count;
      return Vector{1234.5F, 6789.25F};
    };
    storage::Cache cache(scratch / "cache", reporter);
    EXPECT_TRUE(CachedInput(path, &cache).extract(extractor, reporter.warnings) ==
                Features(Vector{1234.5F, 6789.25F}));
    return count;
  }

  Path write_clip(std::uint64_t seed) {
    return scratch.write("a.wav",
                         test::encode_wav(test::synthesize_music(test::Style::rock, seed, Seconds(1))));
  }

  test::TemporaryDirectory scratch;
  test::RecordingReporter reporter;
  Path clip = write_clip(1);
  Path database = scratch / "cache/features.sqlite";
};

TEST_F(FeatureCache, KeyIgnoresNameAndTags) {
  const Path mp3 = scratch / "a.mp3";
  test::run_ffmpeg({"-i", clip, mp3});
  EXPECT_EQ(count_extractions(mp3), 1);
  EXPECT_EQ(count_extractions(mp3), 0);
  rename(mp3, scratch / "moved.mp3");
  EXPECT_EQ(count_extractions(scratch / "moved.mp3"), 0);
  test::run_ffmpeg({"-i", scratch / "moved.mp3", "-c", "copy", "-metadata", "genre=Polka", mp3});
  EXPECT_EQ(count_extractions(mp3), 0);
  EXPECT_EQ(count_extractions(mp3, {{"coverage", "whole"}}), 1);
}

TEST_F(FeatureCache, TruncatedFileAndRemuxedCopyDiffer) {
  test::run_ffmpeg({"-i", clip, "-ar", "48000", "-b:a", "64k", scratch / "whole.mp3"});
  const Path truncated = scratch.write("cut.mp3", test::read_contents(scratch / "whole.mp3").substr(0, 3000));
  test::run_ffmpeg({"-i", truncated, "-c", "copy", scratch / "mended.mp3"});
  EXPECT_EQ(count_extractions(truncated), 1);
  EXPECT_EQ(count_extractions(scratch / "mended.mp3"), 1);
}

TEST_F(FeatureCache, DetectsChangeWithSameSizeAndMtime) {
  EXPECT_EQ(count_extractions(clip), 1);
  const auto time = last_write_time(clip);
  last_write_time(write_clip(2), time);
  EXPECT_EQ(count_extractions(clip), 1);
}

TEST_F(FeatureCache, CorruptDatabaseIsRebuilt) {
  count_extractions(clip);
  scratch.write(database, std::string(5000, 'x'));
  EXPECT_EQ(count_extractions(clip), 1);
  EXPECT_EQ(count_extractions(clip), 0);
  EXPECT_EQ(reporter.warnings.size(), 1U);
}

TEST_F(FeatureCache, ChecksumMismatchIsAMiss) {
  count_extractions(clip);
  std::string bytes = test::read_contents(database);
  const float stored = 6789.25F;
  bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(&stored), sizeof stored))) ^= 1;
  scratch.write(database, bytes);
  EXPECT_EQ(count_extractions(clip), 1);
}

TEST_F(FeatureCache, UnusableDirectoryIsBypassed) {
  scratch.write("cache", "a file");
  EXPECT_EQ(count_extractions(clip), 1);
  EXPECT_EQ(reporter.warnings.size(), 1U);
}

TEST_F(FeatureCache, FlushesPeriodically) {
  storage::Cache running(scratch / "cache", reporter);
  running.store("first", "1");
  std::this_thread::sleep_for(std::chrono::milliseconds(550));
  running.store("second", "2");
  EXPECT_EQ(storage::Cache(scratch / "cache", reporter).find("first"), "1");
}

TEST_F(FeatureCache, ConcurrentWritersLoseNoEntry) {
  std::vector<test::RecordingReporter> reporters(4);
  const auto key = [](std::size_t run, int i) { return std::format("{} {}", run, i); };
  {
    std::vector<std::jthread> runs;
    runs.reserve(reporters.size());
    for (std::size_t run = 0; run < reporters.size(); ++run) {
      runs.emplace_back([&, run] {
        for (int i = 0; i < 10; ++i)
          storage::Cache(scratch / "cache", reporters[run]).store(key(run, i), key(run, i));
      });
    }
  }
  storage::Cache cache(scratch / "cache", reporter);
  for (std::size_t run = 0; run < reporters.size(); ++run) {
    EXPECT_EQ(reporters[run].warnings, std::vector<std::string>());
    for (int i = 0; i < 10; ++i) EXPECT_EQ(cache.find(key(run, i)), key(run, i));
  }
}

}  // namespace
}  // namespace genrekit::features
