// The ten nearest of 50,000 songs that are already loaded, on one thread.

#include <benchmark/benchmark.h>

#include "app/similarity.hpp"
#include "audio/auto_features.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace genrekit {
namespace {

void query(benchmark::State& state) {
  run_with_threads(1, [&] {
    static const app::SongIndex index = [] {
      Random random(1);
      app::SongVectors songs(50'000);
      for (Vector row(audio::get_auto_columns().size()); songs.size() < 50'000; songs.add(row)) {
        for (float& value : row) value = static_cast<float>(random.uniform());
      }
      return app::SongIndex(std::move(songs));
    }();
    for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(index.find_nearest(0, 10));
  });
}

BENCHMARK(query);

}  // namespace
}  // namespace genrekit

BENCHMARK_MAIN();
