// Times each descriptor on 30 s of noise in memory, on one thread, with librosa's framing.

#include <benchmark/benchmark.h>

#include "audio/descriptors/stream.hpp"
#include "core/random.hpp"

namespace genrekit::audio {
namespace {

void frames(benchmark::State& state, Descriptor descriptor) {
  const DescriptorSettings settings = get_librosa_descriptor_settings();
  Vector noise(static_cast<std::size_t>(30 * settings.mfcc.rate.value));
  std::ranges::generate(noise, [random = Random(1)]() mutable { return 0.1 * random.normal(); });
  const SampleStream stream = make_sample_stream(Samples{noise, settings.mfcc.rate});
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(collect_frames(stream, DescriptorSet({descriptor}, settings)));
}

BENCHMARK_CAPTURE(frames, mfcc, Descriptor::mfcc);
BENCHMARK_CAPTURE(frames, mel, Descriptor::mel);
BENCHMARK_CAPTURE(frames, deltas, Descriptor::deltas);
BENCHMARK_CAPTURE(frames, double_deltas, Descriptor::double_deltas);
BENCHMARK_CAPTURE(frames, shifted_deltas, Descriptor::shifted_deltas);
BENCHMARK_CAPTURE(frames, lpc, Descriptor::lpc);
BENCHMARK_CAPTURE(frames, zero_crossings, Descriptor::zero_crossings);
BENCHMARK_CAPTURE(frames, energy, Descriptor::energy);
BENCHMARK_CAPTURE(frames, centroid, Descriptor::centroid);
BENCHMARK_CAPTURE(frames, flux, Descriptor::flux);
BENCHMARK_CAPTURE(frames, roll_off, Descriptor::roll_off);

}  // namespace
}  // namespace genrekit::audio

BENCHMARK_MAIN();
