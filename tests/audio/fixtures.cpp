#include "audio/fixtures.hpp"

#include <cmath>
#include <sstream>

#include "audio/auto/analysis.hpp"
#include "audio/io/decoder.hpp"
#include "core/random.hpp"
#include "support/process.hpp"

namespace genrekit::audio {
namespace {

std::vector<double> compute_column_variances() {
  std::vector<Vector> songs;
  for (const test::Style style : test::all_styles) {
    for (const int seed : {100, 101, 102}) {
      songs.push_back(extract_features(test::synthesize_music(style, seed, Seconds(6.5), Hertz(16000))));
    }
  }
  std::vector<double> variances(get_auto_columns().size(), 1e-3);
  for (std::size_t column = 0; column < variances.size(); ++column) {
    double mean = 0;
    for (const Vector& row : songs) mean += row[column] / songs.size();
    for (const Vector& row : songs) variances[column] += std::pow(row[column] - mean, 2) / (songs.size() - 1);
  }
  return variances;
}

}  // namespace

Vector make_noise(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Vector values(count);
  for (float& value : values) value = static_cast<float>(2 * random.uniform() - 1);
  return values;
}

const test::Waveform& get_test_song() {
  static const test::Waveform sound = test::synthesize_music(test::Style::rock, 1, Seconds(8), Hertz(44100));
  return sound;
}

Vector extract_features(const test::Waveform& sound) {
  AutoFeatureExtractor analysis;
  analysis.feed({sound.samples, sound.sample_rate});
  return analysis.finish();
}

Vector extract_features(const Path& path, Coverage coverage) {
  std::vector<std::string> warnings;
  return extract_auto_features(path, coverage, warnings);
}

double compute_feature_distance(const Vector& a, const Vector& b) {
  static const std::vector<double> variances = compute_column_variances();
  double sum = 0;
  for (std::size_t i = 0; i < variances.size(); ++i) sum += std::pow(a.at(i) - b.at(i), 2) / variances[i];
  return std::sqrt(sum / variances.size());
}

Vector decode_samples(const Path& path, std::size_t max_count) {
  Decoder decoder(path);
  Vector samples;
  while (const auto block = decoder.read()) {
    samples.insert(samples.end(), block->values.begin(), block->values.end());
    if (samples.size() >= max_count) break;
  }
  samples.resize(std::min(max_count, samples.size()));
  return samples;
}

CapturedError capture_error(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const NoPrediction& exception) {
    return {exception.status(), exception.what()};
  } catch (const Error& error) {
    return {Status::error, error.what()};
  }
}

CapturedError capture_error(const Path& path) {
  return capture_error([&] { extract_features(path); });
}

std::string get_warnings(const Path& path) {
  std::vector<std::string> warnings;
  extract_auto_features(path, Coverage::excerpts, warnings);
  std::string joined;
  for (const std::string& warning : warnings) joined += warning + "\n";
  return joined;
}

Path AudioFiles::write_wav(const Path& name, const test::Waveform& sound) const {
  return scratch.write(name, test::encode_wav(sound));
}

std::vector<Path> AudioFiles::encode_files(const std::vector<Path>& inputs,
                                           const std::vector<Encoding>& encodings) const {
  std::vector<std::string> arguments;
  for (const Path& input : inputs) arguments.insert(arguments.end(), {"-i", input.string()});
  std::vector<Path> files;
  for (const Encoding& encoding : encodings) {
    std::istringstream options(encoding.options);
    for (std::string option; options >> option;) arguments.push_back(option);
    arguments.push_back(files.emplace_back(scratch / encoding.name).string());
  }
  test::run_ffmpeg(arguments);
  return files;
}

}  // namespace genrekit::audio
