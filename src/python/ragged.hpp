#pragma once

// Ragged arrays of per-song features, in the values-and-offsets layout of NumPy, SciPy and Arrow.

#include "learn/training_set.hpp"
#include "python/bindings.hpp"

namespace genrekit::python {

/// Song i has the values in [offsets[i], offsets[i + 1]), and as many tokens for token features.
class RaggedWriter {
 public:
  explicit RaggedWriter(FeatureType shape) : shape_(shape) {}

  /// `features` is null for a song without features. `song_count` is the total, used to reserve memory.
  void add(const Features* features, std::size_t song_count);

  [[nodiscard]] FeatureType shape() const { return shape_; }

  /// Returns a dict with the keys shape, hop, values, tokens and offsets.
  nb::dict to_arrays() &&;

 private:
  FeatureType shape_;
  Seconds hop_;
  Vector values_;
  std::vector<std::uint64_t> tokens_;
  std::vector<std::int64_t> offsets_{0};
};

/// A view of ragged arrays from Python. It may be read without the GIL.
struct RaggedArray {
  FeatureType shape;
  std::size_t columns;  ///< The length of a frame, or of a Gaussian's mean.
  double hop;
  Array<float> values;
  Array<std::uint64_t> tokens;
  Array<std::int64_t> offsets;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }

  /// Throws Error if the array sizes are inconsistent.
  [[nodiscard]] learn::Row row(std::size_t song) const;
};

/// Returns the slice of `items` that belongs to `song`. Throws Error if the offsets are out of range.
template <class Number>
std::vector<Number> slice_song(const Array<Number>& items, const Array<std::int64_t>& offsets,
                               std::size_t song) {
  if (song + 1 >= offsets.size())
    throw Error("offsets has {} entries, expected more than {}", offsets.size(), song + 1);
  const std::int64_t first = offsets(song);
  const std::int64_t last = offsets(song + 1);
  if (first < 0 || first > last || last > std::ssize(items))
    throw Error("offsets of row {} are [{}, {}), expected a range within {} values", song, first, last,
                items.size());
  return {items.data() + first, items.data() + last};
}

}  // namespace genrekit::python
