#pragma once

#include <cstdint>

#include "learn/classifiers/distances.hpp"

namespace genrekit::app {

/// Equal-length vectors stored as bfloat16. Each value is stored as its difference from the first vector,
/// with 8 significant bits, so the rounding error scales with a column's spread and not its magnitude.
class SongVectors {
 public:
  /// Adding more than `capacity` vectors reallocates, which briefly doubles the memory.
  explicit SongVectors(std::size_t capacity) : capacity_(capacity) {}

  void add(std::span<const float> vector);

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] Matrix rows(const learn::Indices& songs) const;

 private:
  friend class SongIndex;

  void read_row(std::size_t song, std::span<float> values) const;
  void write_row(std::size_t song, std::span<const float> values);

  std::size_t capacity_;
  std::size_t size_ = 0;
  Vector origin_;
  std::vector<std::uint16_t> bfloat16_values_;  ///< The upper 16 bits of each float, in row-major order.
};

/// Cosine nearest-neighbor search over standardized columns. The vectors are stored once, and a query is one
/// linear scan.
class SongIndex {
 public:
  explicit SongIndex(SongVectors songs);

  /// Returns up to `count` other songs, nearest first, with ties in index order. The cosine distance is 0 for
  /// identical features, about 1 for unrelated songs, and at most 2.
  [[nodiscard]] std::vector<learn::Neighbor> find_nearest(std::size_t song, std::size_t count) const;

 private:
  SongVectors unit_vectors_;
  Vector squared_norms_;  ///< About 1, or 0 for a song equal to the mean.
};

}  // namespace genrekit::app
