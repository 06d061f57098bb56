#pragma once

#include <array>
#include <cstdint>

#include "core/matrix.hpp"

namespace genrekit::learn {

/// A matrix of 8-bit integers, for which distances are several times faster to compute than for floats.
class QuantizedMatrix {
 public:
  /// The maximum absolute value of an element.
  static constexpr int clip_limit = 32;
  static constexpr std::size_t line_bytes = 64;

  QuantizedMatrix(std::span<const std::int8_t> codes, std::size_t columns);

  [[nodiscard]] std::size_t rows() const { return sums_.size(); }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::vector<std::int8_t> values() const;

  /// Returns the L1 distance between each row and each row of `others`.
  [[nodiscard]] Matrix compute_l1_distances(const QuantizedMatrix& others) const;

 private:
  /// Aligned, because a load that crosses a cache line costs twice as much.
  struct alignas(line_bytes) CacheLine {
    std::array<std::uint8_t, line_bytes> bytes;
  };

  [[nodiscard]] MatrixView<const std::uint8_t> bytes() const;

  std::size_t columns_;
  std::size_t stride_;
  std::vector<CacheLine> lines_;  ///< Elements offset by `clip_limit`, in zero-padded rows.
  std::vector<float> sums_;
};

}  // namespace genrekit::learn
