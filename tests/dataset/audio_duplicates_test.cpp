#include <gtest/gtest.h>

#include <format>

#include "audio/fingerprint.hpp"
#include "dataset/duplicates.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"
#include "support/synth.hpp"

namespace genrekit::dataset {
namespace {

using learn::Indices;
using test::Style;
using test::Waveform;

constexpr Hertz rate(8000);

/// Concatenates 4 s segments with different seeds, so that no part repeats.
Waveform make_medley(std::uint64_t first_seed, std::size_t segment_count) {
  Waveform medley{{}, rate};
  for (std::uint64_t seed = first_seed; seed < first_seed + segment_count; ++seed) {
    const Waveform segment = test::synthesize_music(Style::swing, seed, Seconds(4), rate);
    medley.samples.insert(medley.samples.end(), segment.samples.begin(), segment.samples.end());
  }
  return medley;
}

class AudioDuplicates : public testing::Test {
 protected:
  Path write(const Waveform& sound) {
    return files.emplace_back(scratch.write(std::format("{}.wav", files.size()), test::encode_wav(sound)));
  }

  [[nodiscard]] Indices find_representatives() const {
    std::vector<Signature> signatures;
    signatures.reserve(files.size());
    for (const Path& file : files) signatures.push_back(audio::compute_fingerprint(file));
    return match_signatures(signatures, features::Modality::audio);
  }

  test::TemporaryDirectory scratch;
  std::vector<Path> files;
};

TEST_F(AudioDuplicates, MatchAfterEncodingTrimmingAndGain) {
  const Path original = write(make_medley(0, 3));
  for (const char* name : {"a.mp3", "trimmed.wav", "loud.flac"}) files.push_back(scratch / name);
  ASSERT_EQ(test::run_process({"ffmpeg", "-i", original, "-ar", "22050", "-b:a", "48k", files[1], "-ss",
                               "2.326", "-t", "7", files[2], "-af", "volume=5dB", files[3]})
                .status,
            0);
  write(make_medley(3, 3));
  EXPECT_EQ(find_representatives(), (Indices{0, 0, 0, 0, 4}));
}

TEST_F(AudioDuplicates, LongSongMatchesByItsCenter) {
  Waveform song = make_medley(0, 16);
  const std::string bytes = test::encode_wav(song);
  EXPECT_LE(audio::compute_fingerprint(write(song)).size(), 30U * 20);
  song.samples.erase(song.samples.begin(), song.samples.begin() + 123'456);
  write(song);
  // Its header still claims the whole length.
  files.push_back(scratch.write("download.wav", bytes.substr(0, bytes.size() * 7 / 10)));
  EXPECT_EQ(find_representatives(), (Indices{0, 0, 0}));
}

TEST_F(AudioDuplicates, SongsThatShareOnlyAPartOrSilenceDiffer) {
  write(make_medley(0, 4));
  Waveform other_ending = make_medley(0, 2);
  const Waveform ending = make_medley(10, 2);
  other_ending.samples.insert(other_ending.samples.end(), ending.samples.begin(), ending.samples.end());
  write(other_ending);
  for (const std::size_t length : {0, 80'000, 90'000}) write({std::vector<float>(length), rate});
  EXPECT_EQ(find_representatives(), learn::make_index_range(5));
}

TEST_F(AudioDuplicates, SongsOfOneStyleDiffer) {
  for (const Style style : test::all_styles) {
    for (std::uint64_t seed = 0; seed < 12; ++seed)
      write(test::synthesize_music(style, seed, Seconds(12), rate));
  }
  EXPECT_EQ(find_representatives(), learn::make_index_range(files.size()));
}

}  // namespace
}  // namespace genrekit::dataset
