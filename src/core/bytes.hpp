#pragma once

// The binary format of models and cache entries: little-endian numbers, and lists with a 64-bit length
// prefix.

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "core/matrix.hpp"

namespace genrekit {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8);

/// Serialized by copying its bytes. A struct must have no padding, or equal values would serialize
/// differently.
template <class T>
concept TriviallySerializable =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
    !std::is_same_v<T, bool> && !std::is_same_v<T, std::string_view>;

class Writer {
 public:
  template <TriviallySerializable T>
  void write(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  template <class T>
  void write(const std::vector<T>& list) {
    write(list.size());
    if constexpr (TriviallySerializable<T>) {
      bytes_.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T));
    } else {
      for (const T& item : list) write(item);
    }
  }

  void write(std::string_view text);
  void write(const Matrix& matrix);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Deserializes the output of a Writer. Throws Error, before allocating, if the input is truncated.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : remaining_(bytes) {}

  template <class T>
  T read() {
    T value{};
    read_into(value);
    return value;
  }

  /// Validate decoded values. Each throws Error, as in "corrupt data: k is 0, expected at least 1".
  template <class... Args>
  static void expect(bool is_valid, std::format_string<Args...> problem, Args&&... args) {
    if (!is_valid) throw Error("corrupt data: {}", std::format(problem, std::forward<Args>(args)...));
  }
  static void expect_equal(std::string_view field, std::size_t value, std::size_t expected);
  static void expect_at_least(std::string_view field, std::size_t value, std::size_t min);
  static void expect_at_most(std::string_view field, std::size_t value, std::size_t max);
  static void expect_below(std::string_view field, std::size_t value, std::size_t limit);
  static void expect_shape(std::string_view field, const Matrix& matrix, std::size_t rows,
                           std::size_t columns);

  [[nodiscard]] bool at_end() const { return remaining_.empty(); }

 private:
  template <TriviallySerializable T>
  void read_into(T& value) {
    std::memcpy(&value, consume_bytes(sizeof value).data(), sizeof value);
  }

  template <class T>
  void read_into(std::vector<T>& list) {
    const auto count = read<std::size_t>();
    expect_at_most("the list length", count,
                   remaining_.size() / (TriviallySerializable<T> ? sizeof(T) : sizeof count));
    list.resize(count);
    if constexpr (TriviallySerializable<T>) {
      if (count > 0) std::memcpy(list.data(), consume_bytes(count * sizeof(T)).data(), count * sizeof(T));
    } else {
      for (T& item : list) read_into(item);
    }
  }

  void read_into(std::string& text);
  void read_into(Matrix& matrix);
  std::string_view consume_bytes(std::size_t count);

  std::string_view remaining_;
};

}  // namespace genrekit
