#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "audio/auto_features.hpp"
#include "core/error.hpp"
#include "support/scratch.hpp"
#include "support/synth.hpp"

namespace genrekit::audio {

/// Returns white noise, uniform in [-1, 1).
Vector make_noise(std::size_t count, std::uint64_t seed);

/// Returns eight seconds of synthesized rock at 44.1 kHz.
const test::Waveform& get_test_song();

Vector extract_features(const test::Waveform& sound);
Vector extract_features(const Path& path, Coverage coverage = Coverage::excerpts);

/// Returns the RMS difference, with each column standardized over songs of all styles. Songs of different
/// styles are more than 1 apart.
double compute_feature_distance(const Vector& a, const Vector& b);

/// Decodes at most `max_count` samples.
Vector decode_samples(const Path& path, std::size_t max_count = SIZE_MAX);

struct CapturedError {
  Status status = Status::ok;
  std::string message;
};
CapturedError capture_error(const std::function<void()>& action);
CapturedError capture_error(const Path& path);

/// Returns the warnings of `extract_auto_features`, one per line.
std::string get_warnings(const Path& path);

/// An output file name and its space-separated ffmpeg options.
struct Encoding {
  std::string name;
  std::string options = {};
};

class AudioFiles : public testing::Test {
 protected:
  [[nodiscard]] Path write_wav(const Path& name, const test::Waveform& sound) const;

  /// Encodes all files in one ffmpeg process, because its startup is slow.
  std::vector<Path> encode_files(const std::vector<Path>& inputs,
                                 const std::vector<Encoding>& encodings) const;

  test::TemporaryDirectory scratch;
};

}  // namespace genrekit::audio
