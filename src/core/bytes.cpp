#include "core/bytes.hpp"

#include <algorithm>

namespace genrekit {

void Writer::write(std::string_view text) {
  write(text.size());
  bytes_.append(text);
}

void Writer::write(const Matrix& matrix) {
  write(matrix.rows());
  write(matrix.columns());
  write(matrix.values().size());
  bytes_.append(reinterpret_cast<const char*>(matrix.values().data()), matrix.values().size_bytes());
}

void Reader::expect_equal(std::string_view field, std::size_t value, std::size_t expected) {
  expect(value == expected, "{} is {}, expected {}", field, value, expected);
}

void Reader::expect_at_least(std::string_view field, std::size_t value, std::size_t min) {
  expect(value >= min, "{} is {}, expected at least {}", field, value, min);
}

void Reader::expect_at_most(std::string_view field, std::size_t value, std::size_t max) {
  expect(value <= max, "{} is {}, expected at most {}", field, value, max);
}

void Reader::expect_below(std::string_view field, std::size_t value, std::size_t limit) {
  expect(value < limit, "{} is {}, expected less than {}", field, value, limit);
}

void Reader::expect_shape(std::string_view field, const Matrix& matrix, std::size_t rows,
                          std::size_t columns) {
  expect(matrix.rows() == rows && matrix.columns() == columns, "{} has shape ({}, {}), expected ({}, {})",
         field, matrix.rows(), matrix.columns(), rows, columns);
}

std::string_view Reader::consume_bytes(std::size_t count) {
  expect_at_least("the remaining byte count", remaining_.size(), count);
  const std::string_view bytes = remaining_.substr(0, count);
  remaining_.remove_prefix(count);
  return bytes;
}

void Reader::read_into(std::string& text) { text = consume_bytes(read<std::size_t>()); }

void Reader::read_into(Matrix& matrix) {
  const auto rows = read<std::size_t>();
  const auto columns = read<std::size_t>();
  auto values = read<std::vector<float>>();
  expect_at_most("a matrix dimension", std::max(rows, columns), UINT32_MAX);
  expect_equal("the matrix value count", values.size(), rows * columns);
  matrix = Matrix(rows, columns, std::move(values));
}

}  // namespace genrekit
