#pragma once

#include <fstream>
#include <map>
#include <vector>

#include "core/file.hpp"

namespace genrekit::features {

/// Reads a safetensors file one tensor at a time. Error messages omit the path.
class Safetensors {
 public:
  /// Throws Error if the header is invalid or the file is truncated.
  explicit Safetensors(const Path& path);

  /// Converts from float32, float16 or bfloat16. `name` omits any "model." prefix. Throws Error if the tensor
  /// is missing, has a different shape or is not finite.
  std::vector<float> read(const std::string& name, const std::vector<std::int64_t>& shape);

  /// Hashes the bytes of the tensors whose names start with `prefix`.
  std::uint64_t hash(std::string_view prefix);

 private:
  struct Entry {
    std::string type;
    std::vector<std::int64_t> shape;
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::string read_bytes(std::size_t offset, std::size_t count);

  std::ifstream stream_;
  std::map<std::string, Entry> entries_;
};

}  // namespace genrekit::features
