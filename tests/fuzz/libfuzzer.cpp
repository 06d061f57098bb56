// The entry points that libFuzzer calls.

#include <oneapi/tbb/global_control.h>

#include "core/file.hpp"
#include "fuzz/target.hpp"

/// Writes the seeds to the corpus if the last argument is a directory.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const genrekit::Path corpus = (*arguments)[*count - 1];
  if (!is_directory(corpus)) return 0;
  std::size_t number = 0;
  for (const std::string& seed : genrekit::fuzz::make_seeds())
    genrekit::write_file(corpus / std::format("seed-{}", number++), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  genrekit::fuzz::try_consume_input({bytes, size});
  return 0;
}
