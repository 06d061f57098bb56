#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace genrekit {

/// Computes XXH3. To hash several buffers, pass each result as the next `seed`.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

/// The values must have no padding bytes.
template <class T>
std::uint64_t hash_values(std::span<const T> values, std::uint64_t seed = 0) {
  return hash_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()}, seed);
}

}  // namespace genrekit
