#include <benchmark/benchmark.h>

#include "core/random.hpp"
#include "dataset/duplicates.hpp"

namespace genrekit {
namespace {

/// Full-length signatures, of which every tenth is a trimmed copy. Words have 26 random bits, so that
/// unrelated songs often share one.
void benchmark_audio_matching(benchmark::State& state) {
  constexpr std::size_t songs = 50'000;
  constexpr std::size_t words = 590;
  Random random(1);
  std::vector<dataset::Signature> signatures(songs, dataset::Signature(words));
  for (std::size_t song = 0; song < songs; ++song) {
    for (std::uint32_t& word : signatures[song]) word = Random(random.uniform_index(1U << 26U)).next();
    if (song % 10 == 9)
      signatures[song].assign(signatures[song - 1].begin() + 60, signatures[song - 1].end());
  }
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(dataset::match_signatures(signatures, features::Modality::audio));
}

BENCHMARK(benchmark_audio_matching)
    ->Name("matching audio signatures")
    ->MeasureProcessCPUTime()
    ->Iterations(1);

}  // namespace
}  // namespace genrekit

BENCHMARK_MAIN();
