// Times MFCC and `auto` features on 30 s of noise in memory, on one thread.

#include <benchmark/benchmark.h>

#include "audio/auto/analysis.hpp"
#include "audio/mfcc.hpp"
#include "core/random.hpp"

namespace genrekit::audio {
namespace {

Samples get_noise_clip() {
  constexpr Hertz rate(22050);
  static const Vector samples = [&] {
    Random random(1);
    Vector values(static_cast<std::size_t>(30 * rate.value));
    for (float& value : values) value = static_cast<float>(0.1 * random.normal());
    return values;
  }();
  return {samples, rate};
}

void time_mfcc(benchmark::State& state, const MfccSettings& settings) {
  const Samples samples = get_noise_clip();
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(compute_mfcc(samples, settings));
}

void time_auto(benchmark::State& state) {
  const Samples samples = get_noise_clip();
  for ([[maybe_unused]] auto round : state) {
    AutoFeatureExtractor analysis;
    analysis.feed(samples);
    benchmark::DoNotOptimize(analysis.finish());
  }
}

BENCHMARK_CAPTURE(time_mfcc, librosa, get_librosa_mfcc_settings())
    ->Name("mfcc_librosa")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(time_mfcc, classic, get_classic_mfcc_settings())
    ->Name("mfcc_classic")
    ->Unit(benchmark::kMillisecond);
BENCHMARK(time_auto)->Name("auto_features")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace genrekit::audio

BENCHMARK_MAIN();
