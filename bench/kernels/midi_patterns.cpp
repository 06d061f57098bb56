// Times SIA and P2 against their reference implementations, on one thread, for bench/patterns.py. MIDI files
// follow the benchmark options: P2-5 runs on all, and SIA on 4,000 points of the first that has that many.

#include <benchmark/benchmark.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "midi/io/reader.hpp"
#include "midi/patterns/discovery.hpp"
#include "midi/patterns/reference.hpp"

namespace genrekit::midi::patterns {
namespace {

constexpr std::size_t sia_points = 4000;

/// `work` returns a checksum of its results, which is shown as the label for comparison.
void add_benchmark(const std::string& name, const std::function<std::size_t()>& work) {
  benchmark::RegisterBenchmark(name.c_str(), [work](benchmark::State& state) {
    std::size_t checksum = 0;
    while (state.KeepRunning()) checksum = work();
    state.SetLabel(std::to_string(checksum));
  })->Unit(benchmark::kMillisecond);
}

void add_sia(const std::string& name, const PointSet& set) {
  const auto make_accumulator = [](std::size_t& sum) {
    return [&sum](Point shift, std::span<const Point> pattern) {
      sum += pattern.size() * shift.code + pattern.back().code;
    };
  };
  add_benchmark("sia/" + name + "/fast", [=] {
    std::size_t sum = 0;
    run_sia(set, {.min_length = 1, .max_length = SIZE_MAX}, make_accumulator(sum));
    return sum;
  });
  add_benchmark("sia/" + name + "/plain", [=] {
    std::size_t sum = 0;
    reference::run_sia(set, make_accumulator(sum));
    return sum;
  });
}

void add_p2(const std::vector<PointSet>& sets) {
  add_benchmark("p2/fast", [&sets] {
    std::size_t total = 0;
    for (const PointSet& set : sets) {
      for (const std::size_t count : count_matches(set, make_queries(set, {}), P2Settings().similarity))
        total += count;
    }
    return total;
  });
  add_benchmark("p2/plain", [&sets] {
    std::size_t total = 0;
    for (const PointSet& set : sets) {
      for (const auto query : make_queries(set, {}))
        total +=
            reference::run_p2(set, query, get_min_match_count(query.size(), P2Settings().similarity)).size();
    }
    return total;
  });
}

void run_benchmarks(const std::vector<Path>& paths) {
  std::vector<PointSet> sets;
  for (const Path& path : paths) {
    for (Part& part : split_into_parts(read_midi(path), {})) sets.push_back(std::move(part.set));
  }
  const auto large = std::ranges::find_if(sets, [](const PointSet& set) {
    return set.sound() == SoundType::pitched && set.points().size() >= sia_points;
  });
  if (large == sets.end()) throw Error("expected at least one MIDI file with {} pitched notes", sia_points);
  add_sia(
      "song",
      {{large->points().begin(), large->points().begin() + sia_points}, SoundType::pitched, large->grid()});
  Random random(0);
  add_sia("random",
          reference::make_random_points({.points = sia_points, .times = sia_points, .pitches = 60}, random));
  add_p2(sets);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace genrekit::midi::patterns

int main(int count, char** arguments) try {
  benchmark::Initialize(&count, arguments);
  genrekit::run_with_threads(
      1, [&] { genrekit::midi::patterns::run_benchmarks({arguments + 1, arguments + count}); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
