// Times reading and `auto` features, in memory, over the MIDI files named after the benchmark's own options.

#include <benchmark/benchmark.h>

#include "core/error.hpp"
#include "midi/auto_features.hpp"
#include "midi/io/reader.hpp"

namespace genrekit::midi {
namespace {

/// One iteration is one file, so the time shown is the mean for a file.
template <class Work>
void add_benchmark(const char* name, const std::vector<std::string>& files, Work work) {
  constexpr std::size_t rounds = 3;
  benchmark::RegisterBenchmark(name,
                               [&files, work](benchmark::State& state) {
                                 std::size_t next = 0;
                                 while (state.KeepRunning())
                                   benchmark::DoNotOptimize(work(files[next++ % files.size()]));
                               })
      ->Iterations(static_cast<benchmark::IterationCount>(rounds * files.size()))
      ->Unit(benchmark::kMicrosecond);
}

void run_benchmarks(const std::vector<Path>& paths) {
  if (paths.empty()) throw Error("usage: midi_features [benchmark options] FILE...");
  std::vector<std::string> files;
  files.reserve(paths.size());
  for (const Path& path : paths) files.push_back(read_file(path, max_file_bytes));
  add_benchmark("read", files, parse_midi);
  add_benchmark("read_and_features", files,
                [](std::string_view bytes) { return extract_auto_features(parse_midi(bytes)); });
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace genrekit::midi

int main(int count, char** arguments) {
  try {
    benchmark::Initialize(&count, arguments);
    genrekit::midi::run_benchmarks({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
