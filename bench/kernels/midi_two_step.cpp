// Times the 104 features, in memory. One iteration is all the MIDI files named after the benchmark's options.

#include <benchmark/benchmark.h>

#include "midi/io/reader.hpp"
#include "midi/two_step/features.hpp"

namespace genrekit::midi {
namespace {

void time_features(benchmark::State& state, const std::vector<Score>& scores) {
  while (state.KeepRunning()) {
    for (const Score& score : scores) benchmark::DoNotOptimize(extract_two_step_features(score));
  }
}

void time_with_reading(benchmark::State& state, const std::vector<Path>& paths) {
  while (state.KeepRunning()) {
    for (const Path& path : paths) benchmark::DoNotOptimize(extract_two_step_features(read_midi(path)));
  }
}

}  // namespace
}  // namespace genrekit::midi

int main(int count, char** arguments) try {
  using namespace genrekit;
  benchmark::Initialize(&count, arguments);
  const std::vector<Path> paths(arguments + 1, arguments + count);
  std::vector<midi::Score> scores;
  scores.reserve(paths.size());
  for (const Path& path : paths) scores.push_back(midi::read_midi(path));
  benchmark::RegisterBenchmark("features", midi::time_features, std::cref(scores));
  benchmark::RegisterBenchmark("read_and_features", midi::time_with_reading, paths);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
