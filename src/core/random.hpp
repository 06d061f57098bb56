#pragma once

#include <cstdint>
#include <utility>

namespace genrekit {

/// SplitMix64. Unlike the standard distributions, it produces the same values with every compiler.
class Random {
 public:
  /// The streams of one `seed` are independent; use one per parallel task.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(seed) ^ mix(~stream)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15ULL); }

  /// Returns a uniform integer in [0, bound).
  std::size_t uniform_index(std::size_t bound) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(bound));
  }

  /// Returns a uniform value in [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1.0p-53; }

  /// Returns a standard normal value.
  double normal();

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t count = items.size(); count > 1; --count)
      std::swap(items[count - 1], items[uniform_index(count)]);
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace genrekit
