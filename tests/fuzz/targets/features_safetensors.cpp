#include "core/memory_file.hpp"
#include "features/encoder/safetensors.hpp"
#include "fuzz/target.hpp"
#include "support/neural.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  std::vector<std::string> files{
      test::encode_safetensors({{"x", {{2, 1}, {1, -2}}}, {"y", {{3}, {1, 2, 3}}}})};
  for (const char* type : {"F16", "BF16"}) {
    files.push_back(test::encode_safetensors(
        std::format(
            R"({{"__metadata__":{{"a":"b"}},"x":{{"dtype":"{}","shape":[2,1],"data_offsets":[0,4]}}}})",
            type),
        "abcd"));
  }
  return files;
}

void consume_input(std::string_view bytes) {
  const MemoryFile file;
  file.append(bytes);
  features::Safetensors tensors(file.path());
  tensors.hash("");
  check_invariant(tensors.read("x", {2, 1}).size() == 2, "a tensor has the shape that was asked for");
}

}  // namespace genrekit::fuzz
