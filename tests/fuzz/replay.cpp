// Runs a target without libFuzzer, on the given files or else on its seeds and seeded mutations of them.

#include <algorithm>

#include "core/file.hpp"
#include "core/random.hpp"
#include "fuzz/target.hpp"

namespace genrekit::fuzz {
namespace {

std::string mutate_bytes(std::string bytes, Random& random) {
  constexpr std::string_view extremes("\x00\x01\x7F\x80\xFF", 5);
  for (std::size_t edits = 1 + random.uniform_index(3); edits > 0 && !bytes.empty(); --edits) {
    const std::size_t index = random.uniform_index(bytes.size());
    const std::size_t kind = random.uniform_index(8);
    if (kind == 0) {
      bytes.erase(index, 1 + random.uniform_index(16));
    } else if (kind == 1) {
      bytes.insert(index, bytes.substr(random.uniform_index(bytes.size()), 1 + random.uniform_index(16)));
    } else {
      bytes[index] = kind < 5 ? extremes[random.uniform_index(extremes.size())]
                              : static_cast<char>(random.uniform_index(256));
    }
  }
  return bytes;
}

void run_mutated_seeds() {
  constexpr std::size_t round_count = 1000;
  const std::vector<std::string> valid = make_seeds();
  std::ranges::for_each(valid, consume_input);
  Random random(1);
  for (std::size_t round = 0; round < round_count; ++round)
    try_consume_input(mutate_bytes(valid[round % valid.size()], random));
}

}  // namespace
}  // namespace genrekit::fuzz

int main(int count, char** paths) {
  using namespace genrekit;
  try {
    if (count == 1) fuzz::run_mutated_seeds();
    for (const Path& path : std::vector<Path>(paths + 1, paths + count))
      fuzz::try_consume_input(read_file(path, SIZE_MAX));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
