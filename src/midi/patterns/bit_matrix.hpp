#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace genrekit::midi::patterns {

/// A bit matrix whose columns are counted with SIMD instructions.
class BitMatrix {
 public:
  static constexpr std::size_t block_bits = 512;  ///< Rows are padded to the widest vector.
  static constexpr std::size_t max_misses = 31;

  /// The condition that a counted column satisfies.
  struct ColumnQuery {
    const std::uint64_t* mask;                  ///< It is set in this row, which may be from another matrix,
    std::span<const std::uint32_t> clear_rows;  ///< clear in all of these rows,
    std::span<const std::uint32_t> set_rows;    ///< and set in all of these rows,
    std::size_t misses;                         ///< with at most this many exceptions.
  };

  BitMatrix(std::size_t rows, std::size_t columns)
      : words_((columns + block_bits - 1) / block_bits * (block_bits / 64)), bits_(rows * words_) {}

  void set(std::size_t row, std::size_t column) {
    bits_[row * words_ + column / 64] |= std::uint64_t{1} << (column % 64);
  }

  [[nodiscard]] const std::uint64_t* row(std::size_t index) const { return bits_.data() + index * words_; }
  [[nodiscard]] std::size_t count(const ColumnQuery& query) const;

 private:
  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace genrekit::midi::patterns
